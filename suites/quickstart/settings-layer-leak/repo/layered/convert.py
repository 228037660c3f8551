def convert(text, like):
    """Turn text into a value of the same type as `like`."""
    if isinstance(like, list):
        return [item.strip() for item in text.split(",") if item.strip()]
    if isinstance(like, (int, float)):
        return type(like)(text)
    return text
