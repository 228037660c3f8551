schema: 1
category: medium
labelled_by: model
prompt: |
  Editors cut scenes from a video and need the subtitles to follow. Add `apply_cuts(cues, cuts, min_ms=200)` to
  `subcut/edit.py`. It returns new cues and leaves its arguments alone.

  - `cuts` are (start, end) in milliseconds of the original video, end exclusive, in any order; they may
    overlap. One with end < start is a ValueError.
  - Every cue loses the time that was cut from it and moves up by the time cut before it. A cut in the
    middle of a cue leaves one shorter cue. A cue with no time left goes.
  - Two cues with the same text that had a gap between them, and now touch, become one (so do longer chains).
    Those that touched in the original stay apart.
  - After joining, a cue under `min_ms` goes, unless it is an original cue that lost no time.
  - The result is ordered by start; ties keep their input order.

  The editors' files also trip the reader and writer. Make both do what their docstrings say.
test_command: python -m unittest discover -s tests -v
