"""Song sheets with chords in square brackets: "[Am]Rain on the [G/B]roof".

A chord is a note, a quality and optionally a slash and a bass note. A note is a letter from
A to G and optionally # or b. A quality is any run, perhaps empty, of these pieces:
m, maj, dim, aug, sus, add, a digit, # or b followed by a digit, and / followed by a digit.
A # or b straight after the letter always belongs to the note.
"""

import re


def lyrics(song):
    """The song without anything in brackets."""
    return re.sub(r"\[[^\]]*\]", "", song)
