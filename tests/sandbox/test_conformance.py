"""What every kind of sandbox must do."""

import threading

import pytest

from tarebench.core.errors import Fault
from tarebench.core.task import Task
from tarebench.sandbox import changes


@pytest.fixture
def task(tmp_path):
    (tmp_path / "pkg").mkdir()
    (tmp_path / "pkg/a.py").write_text("x = 1\n")
    (tmp_path / "old.txt").write_text("old\n")
    return Task(id="t", prompt="", digest="", layers=(tmp_path,), prelude="export GREETING=hello")


@pytest.fixture
def box(sandboxes, task):
    with sandboxes.open(task) as sandbox:
        yield sandbox


def test_a_command_sees_the_workspace_and_reports_its_status(box):
    result = box.run("cat pkg/a.py; echo $GREETING >&2; exit 3")
    assert (result.status, result.text) == (3, "x = 1\nhello\n")
    assert box.run("cd pkg; export GREETING=bye").status == 0
    assert box.run("echo $GREETING; ls").text == "hello\nold.txt\npkg\n"


def test_text_and_bytes_arrive_unchanged(box):
    text = 'it\'s "$HOME" `x` \\ é !\n\n'
    assert box.run(f"cat <<'END'\n{text}END").text == text
    payload = bytes(range(256)) * 4000
    assert box.run("cat", stdin=payload, cap=len(payload)).output == payload
    assert box.run(f": {'x' * 300_000}; echo long").text == "long\n"


def test_long_output_keeps_its_head_and_tail(box):
    result = box.run("echo first; head -c 20000000 /dev/zero; echo last", cap=1000)
    assert result.cut and result.status == 0 and len(result.output) < 1100
    assert result.text.startswith("first\n") and result.text.endswith("last\n")


@pytest.mark.parametrize(
    ("command", "timeout", "status"),
    [
        ("echo started; sleep 600", 0.5, None),
        ("yes", 0.5, None),
        ("cat; read line", 30, 1),
        ("kill -9 $$", 30, 137),
        ("kill -9 0", 30, 137),
        ("echo 'unclosed", 30, 2),
        ("(while :; do echo noise; done) &", 30, 0),
        ('rm -rf "$PWD" "$TAREBENCH_STATE"', 30, 0),
    ],
)
def test_the_next_command_works_after_an_unruly_one(box, command, timeout, status):
    assert box.run(command, timeout=timeout).status == status
    assert box.run("echo fine").text == "fine\n"


def test_a_child_left_behind_is_killed(box):
    pid = box.run("sleep 600 & echo $!").text.strip()
    gone = f"until ! grep -q sleep /proc/{pid}/cmdline 2>/dev/null; do sleep 0.05; done"
    assert box.run(gone, timeout=20).status == 0


def test_the_drivers_environment_stays_outside(sandboxes, task, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "sk-real")
    with sandboxes.open(task) as box:
        assert "sk-real" not in box.run("env").text


def test_closing_aborts_a_running_command(box):
    threading.Timer(0.2, box.shell.close).start()
    with pytest.raises(Fault):
        box.run("sleep 600")


def test_a_patch_carries_every_change_whatever_happened_to_git(sandboxes, task, box):
    changes.begin(box)
    assert changes.take(box) == b""
    box.must(r"echo y >> pkg/a.py; rm old.txt; printf '\0\377' > blob; printf 'caf\351\r\n' > latin.txt")
    box.must("python -c 'import pkg.a' 2>/dev/null; git add -A; git commit -qm work; rm -rf .git")
    box.must('rm -rf "${TMPDIR:-/tmp}"/*')
    state = "find . -type f -not -name '*.pyc' | sort | xargs cksum"
    with sandboxes.open(task) as fresh:
        assert changes.apply(fresh, changes.take(box))
        assert fresh.run(state).text == box.run(state).text
        assert not changes.apply(fresh, b"not a patch\n")


def test_later_history_is_gone_and_ignored_tracked_files_are_not(box):
    git = "git -c user.name=a -c user.email=a@b"
    box.must(f"echo old.txt > .gitignore; git init -q; git add -Af; {git} commit -qm base")
    fix = box.must(f"echo fix > fix; git add fix; {git} commit -qm fix; git rev-parse HEAD").text.strip()
    box.must("git tag future; git checkout -q HEAD~")
    changes.begin(box)
    assert box.run("git log --all --format=%s; git status --short").text == "Starting state\n"
    assert box.run(f"git cat-file -e {fix}").status != 0
    box.must("echo new > old.txt")
    assert b"+new" in changes.take(box)


@pytest.mark.slow
def test_an_oversized_patch_is_refused(box):
    changes.begin(box)
    box.must("head -c 9000000 /dev/urandom > big")
    assert changes.take(box) is None
