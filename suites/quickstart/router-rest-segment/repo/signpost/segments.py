KINDS = ("str", "int")


def split(path):
    return [part for part in path.split("/") if part]


def parse(part):
    """Return (kind, name) for a parameter and ("literal", text) for anything else."""
    if not (part.startswith("<") and part.endswith(">")):
        return "literal", part
    kind, _, name = part[1:-1].rpartition(":")
    if kind and kind not in KINDS:
        raise ValueError(f"unknown kind: {kind}")
    return kind or "str", name
