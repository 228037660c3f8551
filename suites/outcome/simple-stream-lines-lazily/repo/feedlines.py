"""Text lines from a feed of byte chunks."""


def lines(chunks):
    """Decode UTF-8 chunks into lines, without their terminators."""
    text = b"".join(chunks).decode("utf-8").removeprefix("\ufeff")
    result = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    if not result[-1]:
        result.pop()
    return result


def records(chunks):
    """Yield the tab-separated fields of each line that is not empty."""
    for line in lines(chunks):
        if line:
            yield line.split("\t")
