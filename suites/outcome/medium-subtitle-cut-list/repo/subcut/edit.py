from .srt import Cue


def shift(cues, ms):
    """Move all cues by ms. Whatever falls before zero is lost."""
    return [Cue(max(0, c.start + ms), c.end + ms, c.text) for c in cues if c.end + ms > 0]
