def to_coding(transcript, position):
    """Return the name of the base at a genomic position."""
    first, last = transcript.coding
    count = 0
    for low, high in transcript.exons:
        low, high = max(low, first), min(high, last)
        if low <= position <= high:
            return f"c.{count + position - low + 1}"
        count += max(0, high - low + 1)
    raise ValueError(f"{position} is not in {transcript.name}")
