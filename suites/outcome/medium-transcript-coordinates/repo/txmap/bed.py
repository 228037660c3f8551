from dataclasses import dataclass


@dataclass(frozen=True)
class Transcript:
    name: str
    strand: str
    exons: tuple  # (low, high) pairs in rising order
    coding: tuple  # (low, high)


def parse(line):
    fields = line.rstrip("\n").split("\t")
    origin = int(fields[1])
    sizes, starts = ([int(n) for n in field.split(",")[:-1]] for field in fields[10:12])
    exons = tuple((origin + start + 1, origin + start + size) for start, size in zip(starts, sizes))
    return Transcript(fields[3], fields[5], exons, (int(fields[6]), int(fields[7])))
