def convert(text, like):
    """Turn text into a value of the same type as `like`."""
    if isinstance(like, bool):
        if text.lower() not in ("true", "yes", "1", "false", "no", "0"):
            raise ValueError(f"not a boolean: {text}")
        return text.lower() in ("true", "yes", "1")
    if isinstance(like, list):
        return [item.strip() for item in text.split(",") if item.strip()]
    if isinstance(like, (int, float)):
        return type(like)(text)
    return text
