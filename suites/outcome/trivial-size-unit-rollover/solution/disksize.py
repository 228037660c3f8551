"""Byte counts for the disk report."""

UNITS = ("KiB", "MiB", "GiB", "TiB")


def show(count):
    """Format a size, or a change in size, to one decimal."""
    if abs(count) < 1024:
        return f"{count} B"
    value = count
    for unit in UNITS:
        value /= 1024
        if abs(round(value, 1)) < 1024:
            break
    return f"{value:.1f} {unit}"


def growth(before, after):
    return ("+" if after > before else "") + show(after - before)
