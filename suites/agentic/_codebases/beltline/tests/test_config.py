import unittest

from support import pipeline

from beltline import config, errors


class ConfigTest(unittest.TestCase):
    def test_defaults(self):
        job = pipeline({"N": 1}, a={})["a"]
        self.assertEqual((job.env, job.retries, job.estimate), ({"N": "1"}, 0, 60))

    def test_mistakes(self):
        for table in ({"needs": ["a"]}, {"needs": ["b"]}, {"neds": []}, {"estimate": "soon"}):
            self.assertRaises(errors.ConfigError, pipeline, a=table)
        self.assertRaises(errors.ConfigError, config.load, "[jobs")
