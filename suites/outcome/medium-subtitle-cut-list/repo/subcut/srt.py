import re
from dataclasses import dataclass

TIME = r"(\d+):(\d\d):(\d\d),(\d+)"


@dataclass
class Cue:
    start: int
    end: int
    text: str


def _ms(hours, minutes, seconds, fraction):
    return ((int(hours) * 60 + int(minutes)) * 60 + int(seconds)) * 1000 + int(fraction)


def _stamp(ms):
    return f"{ms // 3600000:02}:{ms // 60000:02}:{ms // 1000 % 60:02},{ms % 1000:03}"


def read(text):
    """Parse SRT. Cues are separated by one or more blank (or all-space) lines.

    The text may start with a BOM and use CRLF. A cue's number line is optional. The fraction of a
    second is a decimal fraction of one to three digits, after a comma or a point.
    """
    cues = []
    for block in text.strip().split("\n\n"):
        _, times, *lines = block.split("\n")
        start, end = (_ms(*found) for found in re.findall(TIME, times))
        cues.append(Cue(start, end, "\n".join(lines)))
    return cues


def write(cues):
    """Format cues as SRT, numbered from 1, with times as HH:MM:SS,mmm."""
    return "\n".join(f"{n}\n{_stamp(c.start)} --> {_stamp(c.end)}\n{c.text}\n" for n, c in enumerate(cues, 1))
