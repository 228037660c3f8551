"""Traces: the requests and replies of one attempt at a trial, in a file of JSON lines that only grows.

The first line is `{"kind": "trace", "schema": 1}`. A line of kind `sent`, `upstream` or `reply` records an
event. A `value` line holds a long text or an item of a list, which later lines refer to as "#" and its hash.
A request's top-level lists are written as changes to the previous request of the same kind and thread:
each entry is a reference, or a `[start, stop]` slice of the earlier list. No API's format is assumed.
The control of a coupled run also writes `note` lines, which only `gateway/coupling/` reads.
"""

from tarebench.traces.reader import SentRequest, Trace, UpstreamCall, is_trace, read_trace
from tarebench.traces.writer import TraceWriter, append_private

__all__ = ["SentRequest", "Trace", "TraceWriter", "UpstreamCall", "append_private", "is_trace", "read_trace"]
