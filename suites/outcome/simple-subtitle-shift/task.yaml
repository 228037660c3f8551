schema: 1
category: simple
labelled_by: model
prompt: |
  Add `shift(text, milliseconds)` to `subrip.py`. It returns the subtitle file with every cue moved by that much.

  - A cue that would start before zero starts at zero. One that would end at or before zero is dropped.
  - Cues are renumbered from 1.
  - Captions are untouched, even when they look like timings or numbers. Anything after the end time
    on a timing line (position settings) is kept.
  - Input may use CRLF and have extra empty lines between or around cues. Output uses LF, has one empty line
    between cues and ends with one newline. With no cues it is the empty string.
test_command: python -m unittest discover -s tests -v
