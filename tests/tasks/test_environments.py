"""Recipes, the sharing of environments, and what an image must not hold."""

import base64
import hashlib
import io
import json
import secrets
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tarebench.core.errors import InputError
from tarebench.core.task import Task
from tarebench.sandbox import SANDBOXES, changes, package_settings
from tarebench.sandbox.installing import NoEnvironment
from tarebench.sandbox.runners import Runner
from tarebench.tasks.mined import MinedSuite, MinedTask
from tarebench.tasks.mining.environments import Environments, service_needed
from tests.support.mined import PYTEST, commit, git
from tests.support.toolchains import on_path, stand_in

LOCAL = SANDBOXES.build({"kind": "local"})
PROJECT = '[project]\nname = "p"\nversion = "1"\n'


@pytest.fixture
def repository(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "project"


@pytest.fixture
def online():
    sandboxes = SANDBOXES.build({"kind": "docker", "build_network": "host"})
    sandboxes.start(f"test-{secrets.token_hex(4)}", [])
    yield sandboxes
    sandboxes.close()


def task_at(revision, environments, repository, runner):
    """A task that starts from `revision`, in the environment of HEAD."""
    suite = MinedSuite(repository.with_name("suite"))
    tree = suite.trees.add(repository, revision)
    name = suite.add_environment(next(environments.candidates("HEAD", runner)))
    spec = MinedTask(
        prompt="p", base_tree=tree, fixed_tree=tree, hidden=["t"], runner=runner, environment=name
    )
    return suite.task("t", spec)


@pytest.mark.parametrize(
    ("files", "wanted", "unwanted"),
    [
        (
            {"pyproject.toml": PROJECT + '[project.optional-dependencies]\ntests = ["a"]\ndev = ["b"]'},
            "-e '.[tests]'",
            "dev]",
        ),
        (
            {"pyproject.toml": '[dependency-groups]\nb = ["x>1"]\ntest = [{include-group="b"}]\nd=["docs"]'},
            "'x>1'",
            "docs",
        ),
        (
            {"setup.py": "", "requirements/tests.txt": "", "requirements/dev.txt": ""},
            "-r requirements/tests.txt",
            "dev.txt",
        ),
        ({"setup.py": "", "tox.ini": "[testenv]\ndeps =\n  mock\n  py27: six\n"}, " mock", "six"),
        (
            {"pyproject.toml": PROJECT + "[dependency-groups]\ntests = []\ndev = []", "uv.lock": ""},
            "--group=tests --no-default-groups --frozen",
            "=dev",
        ),
        ({"pyproject.toml": "[tool.poetry.group.test.dependencies]"}, "install -n --with=test", " -e "),
    ],
)
def test_python_installs_what_the_tests_need(repository, files, wanted, unwanted):
    commit(repository, files)
    install = Environments(repository, LOCAL).recipe("HEAD", PYTEST).install
    assert wanted in install
    assert unwanted not in install


@pytest.mark.parametrize(
    ("allowed", "version"),
    [(">=3.9", "3.12"), (">=3.13", "3.13"), (">=3.8, <3.11", "3.10"), ("==3.9.*", "3.9")],
)
def test_the_base_is_a_python_that_the_project_allows(repository, allowed, version):
    commit(repository, {"pyproject.toml": f'{PROJECT}requires-python = "{allowed}"'})
    assert Environments(repository, LOCAL).recipe("HEAD", PYTEST).base_image == f"python:{version}-bookworm"


@pytest.mark.parametrize(
    ("scripts", "name", "program"),
    [
        ({"test": "eslint . && npm run unit", "unit": "jest --coverage -c j.js"}, "jest", "jest -c j.js"),
        (
            {"test": "node --experimental-vm-modules node_modules/jest/bin/jest.js"},
            "jest",
            "NODE_OPTIONS=--experimental-vm-modules jest",
        ),
        ({"test": "cross-env TZ=UTC nyc mocha -r x -R spec 'a/**'"}, "mocha", "TZ=UTC mocha -r x"),
        ({"test": "vitest --coverage"}, "vitest", "vitest run"),
        ({"test": "node --import=tsx --test test/"}, "node", "node --test --import=tsx"),
    ],
)
def test_the_runner_is_started_as_the_test_script_starts_it(repository, scripts, name, program):
    commit(repository, {"web/package.json": "\ufeff" + json.dumps({"scripts": scripts}), "web/t/a.js": ""})
    runner = Environments(repository, LOCAL).runner("HEAD", ["web/t/a.js"])
    assert (runner.name, runner.program) == (name, program)
    all_tests = {"mocha": " 'a/**'", "node": " test/"}.get(name, "")
    assert runner.test_command == f"cd web && {program}{all_tests}"


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({"t.rs": ""}, "its tests are not Python"),
        ({"t.js": "", "package.json": '{"scripts": {"test": "ava"}}'}, "its test runner is not jest"),
        ({"t.js": "", "package.json": "{,"}, "its package.json cannot be read"),
        ({"t.go": ""}, "it has no go.mod"),
    ],
)
def test_a_commit_with_no_runner_says_why(repository, files, reason):
    commit(repository, files)
    with pytest.raises(NoEnvironment) as raised:
        Environments(repository, LOCAL).runner("HEAD", [next(iter(files))])
    assert raised.value.reason.startswith(reason)


def test_a_dockerfile_needs_a_command_and_must_be_one(repository, tmp_path):
    (tmp_path / "notes").write_text("hello")
    for file, command, said in [
        ("notes", None, "test command"),
        ("no", "x", "Cannot"),
        ("notes", "x", "FROM"),
    ]:
        with pytest.raises(InputError, match=said):
            Environments(repository, LOCAL, dockerfile=tmp_path / file, test_command=command)


def test_another_environment_is_built_only_for_other_dependencies_and_when_asked(repository, tmp_path):
    for files in ({"Cargo.lock": "1"}, {"Cargo.lock": "2"}, {"main.rs": ""}):
        commit(repository, files)
    (tmp_path / "Dockerfile").write_text("FROM base\n")
    given = {"dockerfile": tmp_path / "Dockerfile", "test_command": "true"}
    environments, runner = Environments(repository, LOCAL, **given), Runner(name="junit")
    (newest,) = environments.candidates("HEAD", runner)
    environments.worked(newest)
    assert list(environments.candidates("HEAD^", runner)) == [newest]

    older = Environments(repository, LOCAL, known=[newest.recipe], **given).candidates("HEAD~2", runner)
    assert next(older) == newest
    assert len(list(tmp_path.glob("cache/*/*/*/complete"))) == 1
    assert next(older).recipe.tree == git(repository, "rev-parse", "HEAD~2^{tree}")


@pytest.mark.parametrize(
    ("log", "service"),
    [
        ('E connection to server at "localhost" (::1), port 5432 failed: Connection refused', "PostgreSQL"),
        ("Error: connect ECONNREFUSED 127.0.0.1:6379", "Redis"),
        ("socket.gaierror: [Errno -3] Temporary failure in name resolution", "the network"),
        ("FAILED test_redis_url - assert 5432 == 1", None),
    ],
)
def test_a_service_is_named(log, service):
    assert service_needed(log) == service


def test_a_token_that_a_settings_file_refers_to_is_a_secret(tmp_path, monkeypatch):
    (tmp_path / "npmrc").write_text("//localhost/:_authToken=${OUR_LOGIN}\r\n")
    monkeypatch.setenv("NPM_CONFIG_USERCONFIG", str(tmp_path / "npmrc"))
    monkeypatch.setenv("OUR_LOGIN", "dummy")
    assert package_settings.read("node", in_container=True).redact("a dummy") == "a ****"


def test_a_commit_does_not_borrow_the_environment_of_another_repository(repository, tmp_path, monkeypatch):
    monkeypatch.setattr(Environments, "_build", lambda self, recipe: recipe)
    commit(tmp_path / "other", {"requirements.txt": "project\n"})
    commit(repository, {"requirements.txt": "a\n"})
    theirs, earlier = (
        Environments(at, LOCAL).recipe("HEAD", PYTEST) for at in (tmp_path / "other", repository)
    )
    commit(repository, {"requirements.txt": "b\n"})
    environments = Environments(repository, LOCAL, known=[earlier, theirs])
    tried = [each.recipe for each in environments.candidates("HEAD", PYTEST)]
    assert tried == [earlier, environments.recipe("HEAD", PYTEST)]


def test_a_build_gets_the_registry_settings_of_its_language_and_no_key(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy")
    monkeypatch.setenv("PIP_INDEX_URL", "https://me:other@localhost/simple")
    monkeypatch.setenv("GOPROXY", f"file://{tmp_path},https://me:pa%24s@localhost/go")
    settings = package_settings.read("go", in_container=True)
    assert not {"ANTHROPIC_API_KEY", "PIP_INDEX_URL"} & settings.variables.keys()
    assert settings.variables["GOPROXY"].startswith(f"file://{settings.paths[str(tmp_path)]},https:")
    assert settings.redact("me:pa%24s, pa$s") == "me:****, ****"


@pytest.mark.parametrize("in_container", [True, False])
def test_a_folder_of_the_users_that_a_setting_names_stays_out(tmp_path, monkeypatch, in_container):
    (tmp_path / ".npmrc").write_text("prefix=${HOME}/.npm\ncache=${OUR_CACHE}/npm\ncafile=${HOME}/ca.pem\n")
    (tmp_path / "ca.pem").touch()
    monkeypatch.delenv("NPM_CONFIG_USERCONFIG", raising=False)
    for name in ("HOME", "OUR_CACHE"):
        monkeypatch.setenv(name, str(tmp_path))
    settings, certificate = package_settings.read("node", in_container=in_container), str(tmp_path / "ca.pem")
    assert [path for path in settings.paths if str(tmp_path) in path] == [certificate] * in_container
    assert f"cafile={settings.paths.get(certificate, certificate)}\n" in settings.files[".npmrc"].decode()
    with LOCAL.open(Task(id="a", prompt="", digest="")) as box:
        assert (
            box.must(f'HOME=/build\n{settings.exports()}\necho "$HOME $OUR_CACHE"').text == "/build /build\n"
        )


TOKEN = "dummy-token-0123456789"
PACKAGES = {
    "helper": ({"version": "1.0.0", "dependencies": {"project": "*"}}, "exports.n = 7"),
    "project": ({"version": "2.0.0"}, "// THE LATER RELEASE"),
}


class Registry(BaseHTTPRequestHandler):
    """A private npm registry."""

    def do_GET(self):
        name = self.path.strip("/").removesuffix(".tgz")
        known = self.headers["Authorization"] == f"Bearer {TOKEN}" and name in PACKAGES
        self.send_response(200 if known else 401)
        self.end_headers()
        if not known:
            return
        manifest, archive = {"name": name, **PACKAGES[name][0]}, io.BytesIO()
        with tarfile.open(fileobj=archive, mode="w") as tar:
            for file, text in {"package.json": json.dumps(manifest), "index.js": PACKAGES[name][1]}.items():
                entry = tarfile.TarInfo(f"package/{file}")
                entry.size = len(text)
                tar.addfile(entry, io.BytesIO(text.encode()))
        integrity = "sha512-" + base64.b64encode(hashlib.sha512(archive.getvalue()).digest()).decode()
        manifest["dist"] = {"tarball": f"http://{self.headers['Host']}/{name}.tgz", "integrity": integrity}
        listing = {"name": name, "versions": {manifest["version"]: manifest}}
        self.wfile.write(archive.getvalue() if self.path.endswith(".tgz") else json.dumps(listing).encode())

    def log_message(self, *_):
        pass


@pytest.mark.slow
def test_an_image_has_the_dependencies_but_no_credential_and_no_later_source(
    docker, online, repository, tmp_path, monkeypatch
):
    base = docker.client.images.get(stand_in(docker, "node"))
    package = {"name": "project", "version": "1.0.0", "devDependencies": {"helper": "1"}}
    commit(repository, {"package.json": json.dumps(package), "index.js": f"// {tmp_path}"})
    commit(repository, {"index.js": "// THE LATER FIX", "later.js": "// THE LATER FIX"})
    runner = Runner(name="node")
    with HTTPServer(("127.0.0.1", 0), Registry) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"//127.0.0.1:{server.server_port}/"
        (tmp_path / "npmrc").write_text(f"{address}:_authToken=${{OUR_LOGIN}}\n")
        monkeypatch.setenv("NPM_CONFIG_USERCONFIG", str(tmp_path / "npmrc"))
        monkeypatch.setenv("npm_config_registry", f"http:{address}")
        monkeypatch.setenv("OUR_LOGIN", TOKEN)
        task = task_at("HEAD^", Environments(repository, online), repository, runner)
        server.shutdown()

    with online.open(task) as sandbox:
        changes.begin(sandbox)
        assert sandbox.run("""bash -lc 'node -p "require(\\"helper\\").n"'""").text == "7\n"
        everywhere = "/etc /home /opt /root /run /tmp /var/tmp /workspace"
        search = f"grep -rlE 'THE LATE[R]|{TOKEN[:-1]}[9]' {everywhere}; ls"
        assert sandbox.run(search).text.split() == ["index.js", "node_modules", "package.json"]
        sandbox.must("echo >>node_modules/helper/index.js; echo >node_modules/new")
        assert changes.take(sandbox) == b""
        image = docker.client.images.get(sandbox.image)
    assert image.attrs["RootFS"]["Layers"][:-1] == base.attrs["RootFS"]["Layers"]
    assert TOKEN not in f"{image.attrs} {image.history()} {task.environment.recipe}"
    docker.client.images.remove(image.tags[0], force=True)


@pytest.mark.slow
def test_a_dockerfile_installs_dependencies_and_never_sees_the_source(docker, repository, tmp_path):
    commit(repository, {"Gemfile": "rake\n", "lib/a.rb": "old\n"})
    commit(repository, {"lib/a.rb": "later\n", "lib/later.rb": "later\n"})
    steps = "WORKDIR /app\nCOPY . .\nRUN mkdir vendor && cat Gemfile lib/* >vendor/all\n"
    (tmp_path / "Own").write_text(f"FROM {docker.base_image}\n{steps}")
    environments = Environments(repository, docker, dockerfile=tmp_path / "Own", test_command="true")
    with docker.open(task_at("HEAD^", environments, repository, Runner(name="junit"))) as sandbox:
        changes.begin(sandbox)
        assert sandbox.run("cat vendor/all /app/lib/*; git ls-files").text == "rake\nold\nGemfile\nlib/a.rb\n"


SPEC = """describe('a', () => {
  it('bad', () => { throw new Error('no'); }); it('good', () => {}); it.skip('away', () => {});
});"""


@pytest.mark.slow
@pytest.mark.installs
def test_jest_vitest_and_mocha_report_alike(repository, monkeypatch):
    on_path(monkeypatch, "node")
    package = {"devDependencies": {"jest": "29.7.0", "vitest": "3.2.4", "mocha": "10.8.2"}}
    commit(repository, {"package.json": json.dumps(package), "t/a.test.js": SPEC})
    runners = [
        Runner(name="jest"),
        Runner(name="mocha"),
        Runner(name="vitest", program="vitest run --globals"),
    ]
    with LOCAL.open(task_at("HEAD", Environments(repository, LOCAL), repository, runners[0])) as sandbox:
        changes.begin(sandbox)
        for runner in runners:
            report = runner.run(sandbox, ["t/a.test.js"])
            assert report.tests == {
                "t/a.test.js::a > bad": "failed",
                "t/a.test.js::a > good": "passed",
                "t/a.test.js::a > away": "skipped",
            }, report.log
        assert changes.take(sandbox) == b""
