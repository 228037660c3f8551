import subprocess
from datetime import date

import pytest

from tarebench.core.errors import InputError
from tarebench.tasks.mining.commits import Reason, Search, find_candidates
from tarebench.tasks.mining.dates import parse_day
from tarebench.tasks.mining.history import Repository
from tarebench.tasks.mining.messages import is_revert, own_words
from tarebench.tasks.mining.paths import classify
from tests.support.history import History, fix


def found(path, known=(), **search):
    with Repository(path) as repository:
        return list(find_candidates(repository, Search(**search), known))


def reasons(path, **options):
    return [(each.subject, each.rejection and each.rejection.reason) for each in found(path, **options)]


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    with History(tmp_path_factory.mktemp("plain")) as history:
        history.commit("A", fix("a"))
        history.commit("Only code", {"src/a.py": "a = 2\n", "README.md": "a"})
        history.commit("Only a test", {"tests/test_a.py": "assert a\n", "docs/conf.py": "a"})
        history.commit("B (#7)\n\nWhy.\n\nSigned-off-by: t <t@localhost>", fix("b") | {"NEWS": "b"})
        history.commit("Drop a test", {"src/a.py": "a = 3\n", "tests/test_a.py": None})
        history.commit("C", {"lib/c.go": "c", "lib/c_test.go": "c", "src/b.py": None})
    return history.path


def test_changes_to_both_code_and_tests_come_newest_first(plain):
    c, b, a = found(plain)
    assert (b.message, b.pull_request, b.day, b.rejection) == ("B\n\nWhy.", 7, date(2024, 1, 5), None)
    assert (b.paths("test"), b.paths("code", "other")) == (["tests/test_b.py"], ["NEWS", "src/b.py"])
    assert (c.paths("code"), c.paths("code", removed=True), a.subject) == (["lib/c.go"], ["src/b.py"], "A")


@pytest.mark.parametrize(
    ("search", "subjects"),
    [
        ({"limit": 2}, "CB"),
        ({"since": date(2024, 1, 5)}, "CB"),
        ({"until": date(2024, 1, 5)}, "BA"),
        ({"revision": "main~1"}, "BA"),
        ({"paths": ["./lib/"]}, "C"),
        ({"paths": ["src\\a.py", "*.go"]}, "CA"),
        ({"paths": ["."]}, "CBA"),
    ],
)
def test_limits(plain, search, subjects):
    assert "".join(each.subject for each in found(plain, **search)) == subjects


@pytest.mark.parametrize(
    ("search", "said"),
    [
        ({"paths": ["scr"]}, "No commit has a path 'scr'"),
        ({"paths": ["../src"]}, "No commit has a path"),
        ({"revision": "--all"}, "no branch, tag or commit '--all'"),
        ({"since": date(2024, 2, 1), "until": date(2024, 1, 1)}, "No day is both"),
    ],
)
def test_a_bad_search_is_refused_before_the_first_candidate(plain, search, said):
    with Repository(plain) as repository, pytest.raises(InputError, match=said):
        find_candidates(repository, Search(**search))


def test_a_folder_without_history_is_named(tmp_path):
    with pytest.raises(InputError, match="not a git repository"):
        found(tmp_path)
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    with pytest.raises(InputError, match="has no commits"):
        found(tmp_path)


def test_a_pull_request_stands_for_its_commits(tmp_path):
    with History(tmp_path) as history:
        base, halves = history.tip, [(name, {name: text}) for name, text in fix("a").items()]
        first = history.merge("Merge pull request #1 from t/a\n\nA", *halves)
        second = history.merge("Merge branch 'b'", ("B", fix("b")))
        history.merge("Merge branch 'stable'", ("C", fix("c")), ("D", fix("d")))
    assert reasons(tmp_path) == [
        ("C", Reason.SEVERAL),
        ("D", None),
        ("C", None),
        ("B", None),
        ("B", Reason.MERGED),
        ("A", None),
    ]
    *_, b, inner, a = found(tmp_path)
    assert (a.commit, a.parent, a.pull_request, a.message) == (first, base, 1, "A\n\nsrc/a.py")
    assert b.commit == second
    # Whichever of the two a suite holds, the other is not added later.
    assert ("B", None) not in reasons(tmp_path, known=[second]) + reasons(tmp_path, known=[inner.commit])


def test_a_merge_of_main_into_a_branch_repeats_nothing(tmp_path):
    with History(tmp_path) as history:
        base, main = history.tip, history.commit("A", fix("a"))
        branch = history.commit("Notes", {"NEWS": "n"}, [base])
        updated = history.commit("Update", fix("a"), [branch, main])
        history.commit("Merge pull request #2 from t/n", {"NEWS": "n"}, [main, updated])
    assert reasons(tmp_path) == [("Update", Reason.REPEATED), ("A", None)]


def test_reverts_and_what_they_reverted_are_left_out(tmp_path):
    with History(tmp_path) as history:
        a = history.commit("A", fix("a"))
        history.merge("Merge pull request #4 from t/b\n\nB", ("B", fix("b")))
        c = history.commit("C", fix("c"))
        history.commit("D", fix("d"))
        history.commit(f"Back out A\n\nThis reverts commit {a[:8]}.", fix("a", 0))
        history.commit("Revert b (#5)\n\nReverts t/project#4", dict.fromkeys(fix("b")))
        undo = history.commit(f'Revert "C"\n\nThis reverts commit {c}.', dict.fromkeys(fix("c")))
        history.commit(f'Reapply "C"\n\nThis reverts commit {undo}.', fix("c"))
        history.commit('Revert "D"', dict.fromkeys(fix("d")))
    assert reasons(tmp_path) == [
        ('Reapply "C"', Reason.REVERT),
        ("Back out A", Reason.REVERT),
        ("D", Reason.REVERTED),
        ("C", None),
        ("B", Reason.REVERTED),
        ("B", Reason.REVERTED),
        ("A", Reason.REVERTED),
    ]
    assert reasons(tmp_path, until=date(2024, 1, 2)) == [("A", Reason.REVERTED)]


def test_the_same_fix_is_taken_once(tmp_path):
    with History(tmp_path) as history:
        a, b = history.commit("A", fix("a")), history.commit("B", fix("b"))
        history.commit("Tidy", dict.fromkeys(fix("a") | fix("b")))
        history.commit("A again", {"pkg/a.py": "a  =  1\n\n", "tests/test_other.py": "assert a\n"})
        history.commit(f"B again\n\n(cherry picked from commit {b})", fix("b", 2))
    repeated = Reason.REPEATED
    assert reasons(tmp_path) == [("B again", None), ("A again", None), ("B", repeated), ("A", repeated)]
    assert reasons(tmp_path, known=[a, b, "0" * 40]) == [("B again", repeated), ("A again", repeated)]


def test_mass_edits_are_left_out_but_not_their_parts_or_a_long_lock_file(tmp_path):
    with History(tmp_path) as history:
        history.commit("Long", fix("a") | {"src/a.py": "a += 1\n" * 1001})
        history.commit("Locked", fix("b") | {"uv.lock": "b\n" * 5000})
        wide = {f"src/m{number}.py": "m\n" for number in range(20)}
        history.merge("Merge pull request #3 from t/c\n\nWide", ("C", fix("c")), ("Format", wide))
    assert [(each.subject, each.rejection) for each in found(tmp_path)] == [
        ("Wide", (Reason.MASS_EDIT, "21 files of code")),
        ("C", None),
        ("Locked", None),
        ("Long", (Reason.MASS_EDIT, "1,001 lines of code")),
    ]


def test_odd_names_and_messages_arrive_whole(tmp_path):
    names = ['src/a "b"\t\\.py', "src/new\nline.py", "src/é 日本.py", "src/\udcff.py", "-x y.py"]
    with History(tmp_path) as history:
        history.commit("commit 1\n\n~end\ncommit é", dict.fromkeys([*names, "tests/t.py"], "~end\n"))
    (only,) = found(tmp_path, max_lines=4)
    assert (sorted(only.paths("code")), only.message) == (sorted(names), "commit 1\n\n~end\ncommit é")
    assert only.rejection.detail == "5 lines of code"


def test_a_shallow_or_partial_clone_is_only_read(plain, tmp_path, monkeypatch):
    def clone(name, *options):
        upload = "--upload-pack=git -c uploadpack.allowFilter=true upload-pack"
        subprocess.run(["git", "clone", "-q", upload, *options, plain.as_uri(), tmp_path / name], check=True)
        return tmp_path / name

    def state():
        return {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")}

    shallow, partial = clone("shallow", "--depth=3"), clone("partial", "--bare", "--filter=blob:none")
    before = state()
    monkeypatch.setenv("GIT_DIR", str(plain))
    assert reasons(shallow / "src", paths=[str(shallow / "lib")]) == [("C", None)]
    assert reasons(partial) == [(subject, Reason.UNREADABLE) for subject in "CBA"]
    assert state() == before


KINDS = {
    "code": "src/click/testing.py numpy/testing/utils.py lib/command.js typings/index.d.ts mux.go latest.py "
    "contest/a.py src/main/java/com/example/Contest.java src/app.config.ts pkg/spec/schema.go src/lib.rs",
    "test": "tests/data/a.json a/test_b.py conftest.py app/tests.py mux_test.go m/testdata/a.pem a.test.tsx "
    "src/__snapshots__/a.snap src/__mocks__/fs.js typings/index.test-d.ts spec/a_spec.rb App.Tests/A.cs "
    "a_test.zig specs/a.js packages/a/spec/helper.js "
    "src/test/java/A.java tests/fixtures/node_modules/a/index.js",
    "other": "README.md docs/conf.py setup.py package.json go.mod jest.config.js .eslintrc.js examples/a.js "
    "_examples/rest/main.go .github/workflows/test.yml vendor/a/a_test.go requirements/tests.txt "
    "tsconfig.test.json examples/app/tests/test_a.py docs/testing/index.md",
}


@pytest.mark.parametrize("kind", KINDS)
def test_files_are_classed_by_convention(kind):
    assert [path for path in KINDS[kind].split() if classify(path) != kind] == []


def test_dates_as_people_type_them():
    spellings = {
        "2024-03-05": "2024/3/5|5 March 2024|Mar 5th, 2024|2024-03-05T10:00:00Z| 20240305 |26 days ago",
        "2024-02-29": "1 month ago|1.month.ago|last month|1m|29/02/2024|02/29/2024|29.02.2024",
        "2024-01-01": "2024|2024-01|January 2024",
        "2024-03-30": "Yesterday",
    }
    for day, texts in spellings.items():
        assert {str(parse_day(text, today=date(2024, 3, 31))) for text in texts.split("|")} == {day}
    assert [str(parse_day(text, last=True)) for text in ("2024", "2024-02")] == ["2024-12-31", "2024-02-29"]
    with pytest.raises(InputError, match="may be 2024-03-04 or 2024-04-03"):
        parse_day("03/04/2024")
    for text in ("soon", "", "2024-02-30", "9999 years ago"):
        with pytest.raises(InputError, match="is not a date"):
            parse_day(text)


def test_a_message_keeps_its_own_words():
    message = "Fix a (#3)\n\nNote: it was slow.\n\nFixes #2\n\n---------\n\nCo-authored-by: t\nChange-Id: I1"
    assert own_words(message) == "Fix a\n\nNote: it was slow."
    assert is_revert("revert: feat: a")
    assert not is_revert("Revert to the default when a value is empty")
    assert not is_revert('Add a (#3)\n\n* Try b\n\n* Revert "Try b"\n\nThis reverts commit 1234567.')
