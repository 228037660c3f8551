"""Text lines from a feed of byte chunks."""


def lines(chunks):
    """Decode UTF-8 chunks into lines, without their terminators."""
    pending, previous, encoding = bytearray(), None, "utf-8-sig"
    for chunk in chunks:
        for byte in chunk:
            if byte not in b"\r\n":
                pending.append(byte)
            elif (previous, byte) != tuple(b"\r\n"):
                yield pending.decode(encoding)
                pending, encoding = bytearray(), "utf-8"
            previous = byte
    if last := pending.decode(encoding):
        yield last


def records(chunks):
    """Yield the tab-separated fields of each line that is not empty."""
    for line in lines(chunks):
        if line:
            yield line.split("\t")
