"""Thumbnail dimensions."""


def fit(width, height, size=128, upscale=False):
    """Scale so that the longer edge has the given length."""
    scale = size / max(width, height)
    if not upscale:
        scale = min(scale, 1)
    return max(1, round(width * scale)), max(1, round(height * scale))


def variants(width, height, edges=(64, 256)):
    return {edge: fit(width, height, size=edge) for edge in edges}
