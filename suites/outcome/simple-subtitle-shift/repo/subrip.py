"""SubRip subtitles.

A cue is a number line, a timing line (START --> END) and one or more caption lines.
Empty lines separate cues.
"""


def parse_time(stamp):
    """Milliseconds from HH:MM:SS,mmm."""
    clock, millis = stamp.split(",")
    hours, minutes, seconds = map(int, clock.split(":"))
    return ((hours * 60 + minutes) * 60 + seconds) * 1000 + int(millis)
