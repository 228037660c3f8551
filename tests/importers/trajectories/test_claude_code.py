from tarebench.importers.trajectories import Skipped, claude_code, lines, read_trajectories
from tests.support.transcripts import reply, result, use, user, write


def test_a_result_between_two_lines_of_one_reply_does_not_split_it(tmp_path):
    file = write(
        tmp_path / "s.txt",
        user("go"),
        reply("m1", {"type": "thinking", "thinking": ""}, output_tokens=1),
        reply("m1", use("a")),
        result("a", "one"),
        reply("m1", use("b"), output_tokens=70),
        result("b", [{"type": "text", "text": "two"}, {"type": "image"}]),
        reply("error", model="<synthetic>"),
        reply("m2"),
    )
    [run] = read_trajectories([file])
    assert [len(message["content"]) for message in run.messages] == [1, 2, 2, 1]
    assert [block["content"] for block in run.messages[2]["content"]] == ["one", "two"]
    assert run.replies[1].message["usage"]["output_tokens"] == 70


def test_history_does_not_cross_a_compaction_or_enter_a_subagent(tmp_path):
    side = {"isSidechain": True, "agentId": "x"}
    boundary = {"type": "system", "subtype": "compact_boundary"}
    turns = [user("go"), reply("m1"), user("sub") | side, reply("m2", line=side), boundary, user("so far")]
    runs = read_trajectories([write(tmp_path / "s.jsonl", *turns, reply("m3"))])
    assert sorted(run.messages[0]["content"][0]["text"] for run in runs) == ["go", "so far", "sub"]


def test_each_sort_of_bad_line_is_counted_and_costs_no_good_one(tmp_path, monkeypatch):
    monkeypatch.setattr(lines, "MAX_LINE_BYTES", 2000)
    bad = [
        '{"type": "assi',
        '{"type": "novel"}',
        "3",
        "[" * 500,
        user("x" * 9000),
        reply("m", input_tokens=-1),
    ]
    file = write(tmp_path / "s.jsonl", *bad, {"type": "cost-state"}, "", reply("m1"))
    skipped = Skipped()
    assert [each.id for each in claude_code.replies(file, skipped)] == ["m1"]
    assert skipped == {"torn lines": 1, "unknown lines": 2, "lines over the limits": 2, "malformed lines": 1}


def test_a_conversation_too_large_for_any_request_is_not_held(tmp_path, monkeypatch):
    monkeypatch.setattr(claude_code, "MAX_REQUEST_BYTES", 5000)
    write(tmp_path / "a.jsonl", user("x" * 9000), reply("m1"))
    write(tmp_path / "b.jsonl", user("x"), reply("m2"))
    assert len(list(read_trajectories([tmp_path], skipped := Skipped()))) == 1
    assert skipped == {"runs over the limits": 1}
