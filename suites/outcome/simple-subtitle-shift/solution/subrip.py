"""SubRip subtitles.

A cue is a number line, a timing line (START --> END) and one or more caption lines.
Empty lines separate cues.
"""

import re


def parse_time(stamp):
    """Milliseconds from HH:MM:SS,mmm."""
    clock, millis = stamp.split(",")
    hours, minutes, seconds = map(int, clock.split(":"))
    return ((hours * 60 + minutes) * 60 + seconds) * 1000 + int(millis)


def show_time(ms):
    return f"{ms // 3600000:02}:{ms // 60000 % 60:02}:{ms // 1000 % 60:02},{ms % 1000:03}"


def shift(text, milliseconds):
    cues = []
    for block in filter(None, re.split(r"\n{2,}", text.replace("\r\n", "\n").strip("\n"))):
        _, timing, caption = block.split("\n", 2)
        *stamps, rest = re.fullmatch(r"(\S+) --> (\S+)(.*)", timing).groups()
        start, end = (max(0, parse_time(stamp) + milliseconds) for stamp in stamps)
        if end:
            cues.append(
                f"{len(cues) + 1}\n{show_time(start)} --> {show_time(end)}{rest}\n{caption}\n"
            )
    return "\n".join(cues)
