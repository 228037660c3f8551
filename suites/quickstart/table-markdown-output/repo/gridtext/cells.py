def show(value):
    if value is None:
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f"{value:.2f}" if isinstance(value, float) else str(value)


def is_numeric(values):
    present = [value for value in values if value is not None]
    return bool(present) and all(type(value) in (int, float) for value in present)
