import pytest

from tarebench.providers.simulator.cache import Invalid, PromptCache, positions

MARK = {"type": "ephemeral"}
HOUR = {"type": "ephemeral", "ttl": "1h"}


def request(count, marks, **fields):
    """`count` blocks of 100 tokens, with a marker on those numbered in `marks`, from 1."""
    content = [{"type": "text", "text": f"{n:0375}"} for n in range(1, count + 1)]
    for number, marker in marks.items():
        content[number - 1]["cache_control"] = marker
    return {"model": "m", "messages": [{"role": "user", "content": content}], **fields}


def send(cache, body, now=0, minimum=100):
    usage = cache.read(positions(body), minimum, now)
    cache.write(positions(body), minimum, now)
    return usage.cache_read, usage.cache_write_1h, usage.cache_write_5m, usage.input


def test_tokens_are_split_at_the_hit_and_the_breakpoints():
    cache = PromptCache()
    assert send(cache, request(3, {})) == (0, 0, 0, 300)
    assert send(cache, request(3, {2: HOUR})) == (0, 200, 0, 100)
    assert send(cache, request(10, {5: HOUR, 9: MARK})) == (200, 300, 400, 100)


@pytest.mark.parametrize(("breakpoint", "read"), [(34, 1500), (35, 0)])
def test_a_breakpoint_looks_back_twenty_positions(breakpoint, read):
    cache = PromptCache()
    send(cache, request(15, {15: MARK}))
    assert send(cache, request(breakpoint, {breakpoint: MARK}))[0] == read


def test_a_prefix_under_the_minimum_is_not_cached():
    cache = PromptCache()
    assert [send(cache, request(5, {5: MARK}), minimum=512) for _ in range(2)] == [(0, 0, 0, 500)] * 2


def test_each_use_renews_an_entry_and_disuse_ends_it():
    cache = PromptCache()
    assert [send(cache, request(2, {2: MARK}), now)[0] for now in (0, 299, 598, 899)] == [0, 200, 200, 0]
    assert [send(cache, request(2, {2: HOUR}), now)[0] for now in (2000, 5000)] == [0, 200]


def test_cold_requests_at_once_both_pay_for_the_write():
    cache, prompt = PromptCache(), positions(request(2, {2: MARK}))
    assert [cache.read(prompt, 100, 0).cache_write_5m for _ in range(2)] == [200, 200]


@pytest.mark.parametrize(
    "change",
    [
        {"model": "other"},
        {"tools": [{"name": "t"}]},
        {"system": "New."},
        {"tool_choice": {"type": "none"}},
        {"output_config": {"effort": "low"}},
    ],
)
def test_a_changed_setting_loses_the_messages(change):
    cache = PromptCache()
    send(cache, request(2, {2: MARK}))
    assert send(cache, request(2, {2: MARK}) | change)[0] == 0


def test_claude_codes_variations_are_no_miss():
    cache = PromptCache()
    first = request(1, {1: MARK}, system="x-anthropic-billing-header: 1")
    send(cache, first)
    again = {**first, "system": "x-anthropic-billing-header: 2", "cache_control": MARK}
    again["messages"] = [{"role": "user", "content": first["messages"][0]["content"][0]["text"]}]
    assert send(cache, again)[0] == 100


@pytest.mark.parametrize(
    "body",
    [
        request(5, dict.fromkeys(range(1, 6), MARK)),
        request(5, dict.fromkeys(range(1, 5), MARK), cache_control=MARK),
        request(2, {1: MARK, 2: HOUR}),
        request(2, {2: HOUR}, cache_control=MARK),
    ],
)
def test_misplaced_breakpoints_are_refused(body):
    with pytest.raises(Invalid):
        positions(body)
