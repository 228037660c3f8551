import re


def _locate(exons, position):
    """Return (count along the exons, intron offset)."""
    count, previous = 0, None
    for low, high in exons:
        if low <= position <= high:
            return count + position - low + 1, 0
        if previous is not None and previous < position < low:
            if position - previous <= low - position:
                return count, position - previous
            return count + 1, position - low
        count, previous = count + high - low + 1, high
    raise ValueError("position is outside the transcript")


def _oriented(transcript):
    # Negated minus-strand positions rise in the direction of transcription.
    sign = -1 if transcript.strand == "-" else 1
    exons = sorted(sorted(sign * p for p in exon) for exon in transcript.exons)
    first, last = sorted(_locate(exons, sign * p)[0] for p in transcript.coding)
    return sign, exons, first, last


def to_coding(transcript, position):
    """Return the name of the base at a genomic position."""
    sign, exons, first, last = _oriented(transcript)
    count, offset = _locate(exons, sign * position)
    base = f"*{count - last}" if count > last else count - first + (count >= first)
    return f"c.{base}{offset:+}" if offset else f"c.{base}"


def to_genomic(transcript, text):
    """Return the genomic position of a named base."""
    if found := re.fullmatch(r"c\.([-*]?)(\d+)([-+]\d+)?", text):
        sign, exons, first, last = _oriented(transcript)
        number = int(found[2])
        count = {"": first + number - 1, "-": first - number, "*": last + number}[found[1]]
        for low, high in exons:
            if count <= high - low + 1:
                position = sign * (low + count - 1 + int(found[3] or 0))
                if to_coding(transcript, position) == text:
                    return position
                break
            count -= high - low + 1
    raise ValueError(f"{text} is not a base of {transcript.name}")
