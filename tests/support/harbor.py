"""Writing Harbor task folders."""

IMAGE = '[environment]\ndocker_image = "debian:bookworm-slim"\nworkdir = "/srv"\n'


def rewarding(check):
    return f"#!/bin/bash\nif {check}; then echo 1; else echo 0; fi > /logs/verifier/reward.txt\n"


def write_task(folder, toml=IMAGE, files=None):
    usual = {
        "task.toml": toml,
        "instruction.md": f"Write hello to the file answer, for {folder.name}.\n",
        "tests/test.sh": rewarding("grep -q hello answer"),
        "solution/solve.sh": "#!/bin/bash\necho hello > answer\n",
    }
    for name, text in (usual | (files or {})).items():
        if text is not None:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text, newline="")
    return folder
