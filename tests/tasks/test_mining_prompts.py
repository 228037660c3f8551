import shutil

import pytest

from tarebench.config import compose
from tarebench.core.errors import InputError
from tarebench.store import Run
from tarebench.studies.prompt_writer import FOLDER, prompt_writer
from tarebench.tasks.mined import MinedSuite, MinedTask, NamedTests
from tarebench.tasks.mining.commits import Search, find_candidates
from tarebench.tasks.mining.flags import Change, is_thin
from tarebench.tasks.mining.history import Repository
from tests.support.history import History
from tests.support.mined import PYTEST
from tests.support.upstream import Upstream, error, message, usage

MODEL = "claude-sonnet-5-5"
BEFORE = {"cart.py": "# One day, a discount.\ndef total(prices):\n    return sum(prices)\n"}
CHANGES = {
    "python": {
        "cart.py": "def total(prices, discount=0):\n    if discount > 1:\n"
        '        raise ValueError(f"{discount} is too large a share")\n'
        "    amount = _to_cents(sum(prices) * (1 - discount))\n    return amount\n",
        "test_cart.py": "amount = total([2], discount=0.5)\n"
        'with raises(ValueError, match="too large a share"):\n    total([], 2)\n',
        "deploy.env": "TOKEN=not-for-the-model\n",
    },
    "js": {
        "lib/basket.js": "class Basket {\n  isEmpty() {\n    return !Object.keys(this).length;\n  }\n}\n",
        "basket.test.js": "const b = require('./lib/basket');\nexpect(Object.keys(b.isEmpty()));\n",
    },
    "go": {
        "mux.go": 'func (m *Mux) Find(path string) bool {\n\treturn strings.HasPrefix(path, "notFound")\n}\n',
        "mux_test.go": 'func TestIt(t *testing.T) {\n\tm.Find("notFound")\n\tstrings.HasPrefix(a)\n}\n',
    },
}
FAIR = (
    "A cart cannot be sold for less. `total` should take `discount`, a share of the price, and above one it "
    'should raise a ValueError that says "is too large a share".'
)


@pytest.fixture(scope="module")
def mined(tmp_path_factory):
    with History(tmp_path_factory.mktemp("history"), BEFORE) as history:
        for name, files in CHANGES.items():
            history.commit(f"{name}\n\nSigned-off-by: t", files)
    with Repository(history.path) as repository:
        yield {each.subject: (repository, each) for each in find_candidates(repository, Search())}


@pytest.fixture
def upstream(monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy-key")
    with Upstream(lambda request: issue(FAIR)) as server:
        yield server


@pytest.fixture(scope="module")
def defaults():
    return compose(["name=mine"], None, needs_experiment=False)


@pytest.fixture
def writer(defaults, upstream, tmp_path):
    def open_writer(model=MODEL, budget=1.0, **provider):
        provider = defaults.provider | {"base_url": upstream.url, "retries": 0} | provider
        config = defaults.model_copy(update={"provider": provider, "budget_usd": budget})
        return prompt_writer(config, model, tmp_path)

    return open_writer


def issue(text, **fields):
    return message({"type": "text", "text": f"Here it is.\n<issue>\n{text}\n</issue>"}, **fields)


def test_the_names_that_tests_need_are_found_in_each_language(mined):
    assert {name: Change.of(*each).names for name, each in mined.items()} == {
        "python": ("discount", "too large a share"),
        "js": ("basket", "isEmpty"),
        "go": ("Find", "notFound"),
    }


@pytest.mark.parametrize(
    ("text", "flags"),
    [
        (FAIR, ()),
        ("Fix the cart https://localhost/a/b/c #12", ("thin", "omits_name")),
        (FAIR.replace("`discount`", "a rebate"), ("omits_name",)),
        (FAIR + " Round with _to_cents.", ("leaks_fix",)),
        (FAIR + " It needs a missing check.", ("leaks_fix",)),
    ],
)
def test_flags(mined, text, flags):
    assert Change.of(*mined["python"]).flags(text) == flags


def test_chores_do_not_fill_a_prompt_and_any_script_does():
    assert is_thin(
        "Add hooks\n\n* Add tests for the new events\n\n* Fix a typo in it\n\n* Answer one more review"
    )
    assert not is_thin("购物车为空时计算总价会抛出异常，应当返回零而不是让整个页面崩溃")


def test_without_a_model_the_message_is_kept(writer, mined, upstream, tmp_path):
    with writer(None, budget=None) as kept:
        prompt = kept.write(*mined["go"])
    assert (prompt.text, prompt.author, prompt.flags) == ("go\n", "commit message", ("thin", "omits_name"))
    assert not upstream.seen
    assert not any(tmp_path.iterdir())


def test_a_model_writes_through_the_meter_and_revises_once(writer, mined, upstream, tmp_path):
    upstream.script = [issue("Call _to_cents.")]
    with writer() as model:
        prompt = model.write(*mined["python"])
    assert (prompt.text, prompt.author, prompt.flags) == (FAIR + "\n", MODEL, ())
    shown, _, complaint = (turn["content"] for turn in upstream.seen[1]["body"]["messages"])
    assert "+    amount = _to_cents(" in shown
    assert "+amount = total([2]" in shown
    assert "not-for-the-model" not in shown
    assert "_to_cents" in complaint
    assert "discount" in complaint
    assert upstream.seen[0]["headers"]["x-api-key"] == "dummy-key"
    assert not MinedSuite(tmp_path).specs()
    costs = [call.cost_usd for call in Run(tmp_path / FOLDER).calls()]
    assert (len(costs), sum(costs)) == (2, pytest.approx(float(upstream.dollars)))
    assert f"wrote 1 prompt. So far this suite's prompts have cost ${upstream.dollars:.4f}" in model.summary()


def test_the_budget_holds_across_resumes(writer, mined, upstream):
    upstream.answer = lambda request: issue(FAIR, usage=usage(output=request["max_tokens"]))
    authors = []
    for _ in range(3):
        with writer(budget=0.11) as model:
            authors.append(model.write(*mined["python"]).author)
    assert authors == [MODEL, MODEL, "commit message"]
    assert upstream.dollars <= 0.11
    assert "1 task kept the commit's message, because the budget was too low" in model.summary()


@pytest.mark.slow
def test_the_prompts_of_a_mined_suite_are_rewritten_once(cli, mined, upstream, tmp_path):
    suite, repository = MinedSuite(tmp_path / "suite"), mined["go"][0]
    for name, (_, candidate) in mined.items():
        base, fixed = (suite.trees.add(repository.path, at) for at in (candidate.parent, candidate.commit))
        spec = MinedTask(
            prompt="Mine" if name == "js" else name,
            prompt_by="commit message",
            prompt_flags=("thin",),
            commit="0" * 40 if name == "go" else candidate.commit,
            base_tree=base,
            fixed_tree=fixed,
            hidden=candidate.paths("test"),
            runner=PYTEST,
        )
        suite.write(name, spec, NamedTests(fail_to_pass=["a"]))
    before = suite.specs()
    mine = ["tasks", "mine", repository.path, "--out", "suite", "--limit=1", "--prompt-model", MODEL]
    for _ in range(2):
        done = cli(*mine, "sandbox=local", "budget_usd=1", f"provider.base_url={upstream.url}", "--path=lib")
        assert done.code == 0, done.err
    assert "js: prompt kept, since it was edited" in done.err and "go: prompt kept, since its" in done.err
    written = {"prompt": FAIR + "\n", "prompt_by": MODEL, "prompt_flags": ()}
    assert suite.specs() == before | {"python": before["python"].model_copy(update=written)}
    assert len(upstream.seen) == 1
    shutil.copytree(suite.folder / "_mining/before-rewriting", suite.folder, dirs_exist_ok=True)
    assert suite.specs() == before


def test_a_reply_that_is_no_whole_issue_is_not_used(writer, mined, upstream):
    upstream.script = [message(), issue(FAIR, stop_reason="max_tokens"), issue("")]
    with writer() as model:
        assert {model.write(*mined["python"]).author for _ in range(3)} == {"commit message"}
    assert "3 tasks kept the commit's message" in model.summary()


@pytest.mark.parametrize("status", [400, 401, 500])
def test_a_fault_stops_mining_and_names_its_cause(writer, mined, upstream, status):
    upstream.script = [error(status, text="Because of this.")]
    with writer() as model, pytest.raises(InputError, match=r"No prompt could be written.*Because of this"):
        model.write(*mined["python"])


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ({"budget": None}, "needs a budget"),
        ({"key_env": "TAREBENCH_NO_KEY"}, "TAREBENCH_NO_KEY is not set"),
        ({"model": "claude-sonet"}, "has no price"),
        ({"kind": "simulated"}, "cannot write prompts"),
    ],
)
def test_a_bad_setup_is_refused_before_mining(writer, settings, said):
    with pytest.raises(InputError, match=said), writer(**settings):
        pass
