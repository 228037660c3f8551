schema: 1
category: simple
labelled_by: model
prompt: |
  Add `transpose(song, semitones, flats=False)` to `songsheet.py`, returning the song with its chords moved.

  - Chords are as the module describes them. The root and any bass note move; the quality stays.
  - Other bracketed text, such as `[Chorus]` or `[Bridge]`, and all lyrics stay as they are.
  - Notes that need an accidental are written with sharps, or with flats if `flats` is true. Other notes get none,
    even when the move is 0. Input may use any spelling, including `Cb` and `E#`.
  - `semitones` may be negative or beyond an octave.
test_command: python -m unittest discover -s tests -v
