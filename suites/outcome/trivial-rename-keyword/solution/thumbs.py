"""Thumbnail dimensions."""

import warnings


def fit(width, height, max_edge=None, upscale=False, *, size=None):
    """Scale so that the longer edge has the given length, 128 by default."""
    if size is not None:
        if max_edge is not None:
            raise TypeError("give max_edge or size, not both")
        warnings.warn("size is now max_edge", DeprecationWarning, stacklevel=2)
        max_edge = size
    scale = (128 if max_edge is None else max_edge) / max(width, height)
    if not upscale:
        scale = min(scale, 1)
    return max(1, round(width * scale)), max(1, round(height * scale))


def variants(width, height, edges=(64, 256)):
    return {edge: fit(width, height, max_edge=edge) for edge in edges}
