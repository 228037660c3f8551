"""Replays a made-up history of commits and checks each cache decision."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from beltline import cache, config, runner

NEEDS = {"compile": [], "docs": [], "format": [], "package": ["compile"], "unit": []}
FOLDERS = {
    "compile": "src/",
    "docs": "docs/",
    "format": "style/",
    "package": "pack/",
    "unit": "checks/",
}


def main():
    jobs = config.load(
        "".join(
            f'[jobs.{name}]\nrun = "{name}"\nneeds = {NEEDS[name]}\ninputs = ["{folder}**/*"]\n'
            for name, folder in FOLDERS.items()
        )
    )
    paths = [
        "checks/all.py",
        "docs/index.md",
        "pack/list.txt",
        "docs/api/index.md",
        "src/main.c",
        "checks/io/read.py",
        "style/rules.txt",
    ]
    files = dict.fromkeys([*paths, "docs/api/v2/auth.md"], b"first")
    env, store, passed, wrong = {"CC": "cc", "MODE": "fast"}, cache.Cache(), set(), 0

    def execute(command, env):
        return 0, "" if command == "format" and commit > 380 else f"{command} done"

    for commit in range(1, 401):
        if commit == 157:
            change = "rename checks/old.py to checks/new.py"
            files["checks/new.py"] = files.pop("checks/old.py")
        elif commit == 263:
            env = dict(reversed(env.items()))
            change = f"set variables {env}"
        else:
            path = {90: "checks/old.py", 211: "docs/api/v2/auth.md"}.get(
                commit, paths[commit * commit // 3 % 7 if commit % 5 else commit % 7]
            )
            change, files[path] = f"edit {path}", str(commit).encode()
        print(f"commit {commit}: {change}")
        state = {}
        for name, result in runner.run(jobs, execute, files, store, env).items():
            inputs = sorted(item for item in files.items() if item[0].startswith(FOLDERS[name]))
            state[name] = repr((name, inputs, [state[need] for need in NEEDS[name]]))
            expected = "cached" if state[name] in passed else "passed"
            passed.add(state[name])
            wrong += result.status != expected
            print(
                f"  job={name} files={len(inputs)} output={result.output!r} got={result.status} expected={expected}"
            )
    print(f"FAILED: {wrong} wrong decisions" if wrong else "OK")
    return bool(wrong)


if __name__ == "__main__":
    sys.exit(main())
