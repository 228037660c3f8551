from .srt import Cue


def shift(cues, ms):
    """Move all cues by ms. Whatever falls before zero is lost."""
    return [Cue(max(0, c.start + ms), c.end + ms, c.text) for c in cues if c.end + ms > 0]


def apply_cuts(cues, cuts, min_ms=200):
    """Return the cues of the video that is left once the cuts are made."""
    spans, reached = [], 0
    for start, end in sorted(map(tuple, cuts)):
        if end < start:
            raise ValueError("cut ends before it starts")
        spans.append((max(start, reached), end))
        reached = max(reached, end)

    def moved(ms):
        return ms - sum(max(0, min(ms, end) - start) for start, end in spans)

    kept, tails = [], {}
    for index, cue in sorted(enumerate(cues), key=lambda pair: pair[1].start):
        new = Cue(moved(cue.start), moved(cue.end), cue.text)
        if new.start == new.end:
            continue
        old_end, item = tails.get((cue.text, new.start), (None, None))
        if item and old_end < cue.start:
            del tails[cue.text, new.start]
            item["cue"].end, item["whole"] = new.end, False
        else:
            item = {"cue": new, "index": index, "whole": new.end - new.start == cue.end - cue.start}
            kept.append(item)
        tails[cue.text, new.end] = cue.end, item
    kept.sort(key=lambda item: (item["cue"].start, item["index"]))
    return [i["cue"] for i in kept if i["whole"] or i["cue"].end - i["cue"].start >= min_ms]
