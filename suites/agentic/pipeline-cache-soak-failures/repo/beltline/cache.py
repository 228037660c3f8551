"""Remembers which work has been done."""

import hashlib
import json

from . import globs


def key(job, env, files, upstream):
    """`files` maps paths to bytes; `upstream` holds the keys of the jobs that this one needs."""
    inputs = [hashlib.sha256(files[path]).hexdigest() for path in globs.select(job.inputs, files)]
    facts = [job.name, job.run, env, inputs, sorted(upstream)]
    return hashlib.sha256(json.dumps(facts).encode()).hexdigest()


class Cache:
    def __init__(self):
        self.outputs = {}

    def get(self, key):
        return self.outputs.get(key)

    def put(self, key, output):
        self.outputs[key] = output
