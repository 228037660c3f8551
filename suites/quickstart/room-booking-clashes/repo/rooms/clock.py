def minutes(text):
    hour, minute = map(int, text.split(":"))
    if not (0 <= hour < 24 and 0 <= minute < 60):
        raise ValueError(f"not a time: {text}")
    return hour * 60 + minute


def show(value):
    return f"{value // 60:02d}:{value % 60:02d}"
