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


CHORD = re.compile(r"\[([A-G][#b]?)((?:maj|m|dim|aug|sus|add|[#b/]?[0-9])*)(?:/([A-G][#b]?))?\]")
SHARPS = "C C# D D# E F F# G G# A A# B".split()
FLATS = "C Db D Eb E F Gb G Ab A Bb B".split()


def transpose(song, semitones, flats=False):
    def note(name):
        pitch = SHARPS.index(name[0]) + {"": 0, "#": 1, "b": -1}[name[1:]]
        return (FLATS if flats else SHARPS)[(pitch + semitones) % 12]

    def chord(match):
        root, quality, bass = match.groups()
        return f"[{note(root)}{quality}{'/' + note(bass) if bass else ''}]"

    return CHORD.sub(chord, song)
