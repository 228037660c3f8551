import unittest

from txmap import bed, mapping


def transcript(strand, first=106, last=115, comma=","):
    return bed.parse(f"chr1\t100\t122\tT\t0\t{strand}\t{first}\t{last}\t0\t4\t2,4,3,3{comma}\t0,5,13,19{comma}\n")


PLUS = "-3 -2 -2+1 -2+2 -1-1 -1 1 2 3 3+1 3+2 4-2 4-1 4 5 *1 *1+1 *1+2 *2-1 *2 *3 *4"
MINUS = "-4 -3 -2 -2+1 -2+2 -1-1 -1 1 2 2+1 2+2 3-2 3-1 3 4 5 *1 *1+1 *1+2 *2-1 *2 *3"
EDGES = "-2 -1 -1+1 -1+2 1-1 1 2 3 4 4+1 4+2 5-2 5-1 5 6 7 7+1 7+2 *1-1 *1 *2 *3"


class Hidden(unittest.TestCase):
    def check(self, tx, positions, names):
        names = ["c." + name for name in names.split()]
        self.assertEqual([mapping.to_coding(tx, p) for p in positions], names)
        self.assertEqual([mapping.to_genomic(tx, n) for n in names], list(positions))

    def test_plus(self):
        self.check(transcript("+"), range(101, 123), PLUS)

    def test_minus(self):
        self.check(transcript("-"), range(122, 100, -1), MINUS)

    def test_coding_ends_on_exon_edges(self):
        self.check(transcript("+", 105, 116), range(101, 123), EDGES)

    def test_no_trailing_comma(self):
        self.check(transcript("+", comma=""), range(101, 123), PLUS)

    def test_outside(self):
        for strand in "+-":
            for position in (100, 123):
                with self.assertRaises(ValueError):
                    mapping.to_coding(transcript(strand), position)

    def test_not_a_name(self):
        for text in "c.0 c.6 c.-4 c.*5 c.*0 c.2+1 c.3+3 c.3-1 c.3+0 c.-1-2 c.*4+1 c.-3-1 c.01 c.1x 1 c.".split():
            with self.subTest(text), self.assertRaises(ValueError):
                mapping.to_genomic(transcript("+"), text)

    def test_long_intron(self):
        tx = bed.parse("chr1\t0\t2000020\tT\t0\t-\t0\t2000020\t0\t2\t10,10\t0,2000010")
        self.check(tx, [1000011, 1000010], "10+1000000 11-1000000")
