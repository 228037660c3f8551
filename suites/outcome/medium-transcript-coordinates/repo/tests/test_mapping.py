import unittest

from txmap import bed, mapping

LINE = "chr1\t100\t130\tT\t0\t+\t100\t130\t0\t2\t10,10,\t0,20,"


class MappingTest(unittest.TestCase):
    def test_second_exon(self):
        self.assertEqual(mapping.to_coding(bed.parse(LINE), 121), "c.11")

    def test_intron(self):
        self.assertEqual(mapping.to_coding(bed.parse(LINE), 112), "c.10+2")
