"""Which request in a proxy each of its calls is taken to stand for."""

from contextlib import ExitStack

import pytest

from tarebench.proxies.matching import PendingRequests, ProxiedRequest


def request(owner, texts, max_output=100):
    turns = [{"text": text} for text in texts]
    return ProxiedRequest(owner, (turns, max_output), turns, max_output)


def matched(call, *requests, **options):
    pending = PendingRequests()
    with ExitStack() as stack:
        for each in requests:
            stack.enter_context(pending.holding(each))
        return pending.match(call, **options)


@pytest.mark.parametrize(
    ("call", "owner", "unchanged"),
    [
        (request(None, "xyz"), "sub", True),
        (request("main", "xyz"), "sub", True),
        (request(None, "x-z"), "sub", False),
        (request(None, "xyz++"), "sub", False),
        (request("main", "-c"), "main", False),
        (request("main", "---"), "main", False),
        (request(None, "---"), None, False),
        (request("main", "?", 9), None, False),
    ],
    ids=["no_header", "wrong_header", "cut", "asked_again", "compacted", "all_cut", "ambiguous", "side_call"],
)
def test_a_call_stands_for_the_request_that_it_came_from(call, owner, unchanged):
    same, _, original = matched(call, request("main", "abc"), request("sub", "xyz"))
    assert (original and original.owner, bool(same)) == (owner, unchanged)


def test_equal_requests_are_matched_by_their_owner():
    first, second = request("sub-1", "a"), request("sub-2", "a")
    assert matched(request("sub-2", "a"), first, second).original is second


def test_equal_requests_with_no_owner_named_are_matched_once_each():
    first, second = request("sub-1", "a"), request("sub-2", "a")
    assert [matched(request(None, "a"), first, second).original for _ in range(2)] == [first, second]


def test_a_late_call_of_one_session_is_not_taken_for_anothers():
    other = request("two", "abc")
    assert matched(request("one", "abc"), other, own_only=True) == ([], [], None)
    assert not other.followed
