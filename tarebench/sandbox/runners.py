"""Running given test files in a sandbox with the project's test runner, and seeing how each test ends."""

import posixpath
import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from tarebench.core.models import Frozen
from tarebench.sandbox import reports
from tarebench.sandbox.base import Sandbox
from tarebench.sandbox.reports import Outcome

Name = Literal["pytest", "jest", "vitest", "mocha", "node", "go", "junit"]
MAX_REPORT_BYTES = 64 << 20
_LOG_CHARACTERS = 100_000

# Mocha's own JSON goes to standard output before version 9, mixed with what the tests print.
_MOCHA_REPORTER = """
module.exports = function (runner) {
  for (const [event, outcome] of [['pass', 'passed'], ['fail', 'failed'], ['pending', 'skipped']])
    runner.on(event, (test, error) => {
      const titles = test.titlePath ? test.titlePath() : [test.fullTitle()];
      const line = JSON.stringify({ file: test.file, titles, outcome });
      require('fs').appendFileSync(__dirname + '/report', line + '\\n');
      console.log(outcome, titles.join(' > '), error ? error.stack : '');
    });
};
"""
# The JUnit XML of node:test names no file, and is missing before Node.js 20.8.
_NODE_REPORTER = """
module.exports = async function* (events) {
  const started = [];
  for await (const { type, data } of events) {
    if (type === 'test:start') started[data.nesting] = data.name;
    if (type !== 'test:pass' && type !== 'test:fail') continue;
    if (data.details && data.details.type === 'suite') continue;
    const outcome = data.skip || data.todo ? 'skipped' : type === 'test:pass' ? 'passed' : 'failed';
    const file = (data.file || '').replace('file://', '');
    const titles = [...started.slice(0, data.nesting), data.name];
    // A file that ends before it reports any test is shown as a test itself.
    const whole = !data.nesting && require('path').resolve(data.name) === file;
    if (!whole || outcome === 'failed')
      yield JSON.stringify({ file, titles: whole ? [] : titles, outcome }) + '\\n';
  }
};
"""
_REPORTERS = {"mocha": _MOCHA_REPORTER, "node": _NODE_REPORTER}
_OPTIONS = {
    "pytest": '--junitxml="$out/report" --rootdir=. --continue-on-collection-errors --maxfail=0 '
    "-o junit_suite_name=pytest",
    "jest": '--ci --json --outputFile="$out/report" --coverage=false --bail=0 --runInBand --forceExit '
    "--runTestsByPath",
    "vitest": '--reporter=default --reporter=json --outputFile="$out/report" --coverage.enabled=false',
    "mocha": '--reporter "$out/reporter.cjs" --no-bail --exit',
    "node": "--test-reporter=spec --test-reporter-destination=stdout "
    '--test-reporter="$out/reporter.cjs" --test-reporter-destination="$out/report"',
}
_PROGRAMS = {"vitest": "vitest run", "node": "node --test", "go": "go test"}
_PARSERS = {
    "pytest": reports.pytest,
    "jest": reports.jest,
    "vitest": reports.jest,
    "mocha": reports.lines,
    "node": reports.lines,
    "go": reports.go,
    "junit": reports.junit,
}
# The user's command may write its XML anywhere in the workspace. Older files came with the patch.
_GATHER = """
[ -s "$out/report" ] || find . -type f -name '*.xml' -newer "$out/reporter.cjs" \\
  -exec sh -c 'for f; do ! grep -q "<testcase" "$f" || { cat "$f"; printf "\\0"; }; done' - {} + \\
  >"$out/report"
"""
_DATA = re.compile(
    r"(^|/)_*(fixtures?|testdata|snapshots|resources)_*/|\.(json|xml|txt|csv|md|html|snap|golden|png|jpg|svg)$"
)
_FOLDER = 'out="$TAREBENCH_STATE/tests"'
_PYTHON_CONFIGURATION = (
    *("conftest.py", "pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml", "tox.ini", "setup.cfg"),
    *("pyproject.toml", "sitecustomize.py", "usercustomize.py", "*.pth", "entry_points.txt", "*.pyc"),
)
_NODE_CONFIGURATION = (
    *("package.json", "node_modules/*", "node_modules", ".npmrc", "jest.config.*", "jest.setup.*"),
    *("vitest.config.*", "vitest.workspace.*", "vitest.setup.*", "vite.config.*", ".mocharc*", "mocha.opts"),
    *("babel.config.*", ".babelrc*", ".swcrc", "tsconfig*.json", "node.config.json", "*.snap", "__mocks__/*"),
    *("setupTests.*", "setup-tests.*", "setup-jest.*", "test-setup.*", "test.setup.*"),
)
_GO_CONFIGURATION = ("*_test.go", "go.work", "go.env", "testdata/*")


@dataclass(frozen=True)
class Report:
    """One run of some test files."""

    tests: dict[str, Outcome]
    """A test that did not run, as when its file cannot be loaded, is missing."""
    log: str
    timed_out: bool = False


class Runner(Frozen):
    """A project's test runner."""

    name: Name
    program: str = ""
    """How it is started, with the project's own options. For `junit` it is the user's whole command, in
    which {files} stands for the test files, and {report} for the XML file to write."""
    all_tests: str = ""
    """The arguments that name all the project's tests, if the runner does not find them itself."""
    folder: str = "."
    """The project's folder in the repository, where the runner is started."""

    @property
    def configuration(self) -> tuple[str, ...]:
        """Patterns of the files through which a patch could decide how tests are found, run or reported."""
        return {
            "pytest": _PYTHON_CONFIGURATION,
            "go": _GO_CONFIGURATION,
            "junit": (*_PYTHON_CONFIGURATION, *_NODE_CONFIGURATION, *_GO_CONFIGURATION),
        }.get(self.name, _NODE_CONFIGURATION)

    @property
    def test_command(self) -> str:
        """What an agent types to run the tests."""
        if self.name == "junit":
            return self.program.replace("{files}", "").replace("{report}", '"${TMPDIR:-/tmp}/junit.xml"')
        enter = "" if self.folder == "." else f"cd {shlex.quote(self.folder)} && "
        usual = {"go": "./...", "pytest": "-q --continue-on-collection-errors"}.get(self.name, "")
        return f"{enter}{self._start} {self.all_tests or usual}".rstrip()

    @property
    def _start(self) -> str:
        return self.program or _PROGRAMS.get(self.name, self.name)

    def select(self, files: Sequence[str]) -> list[str]:
        """Those of a commit's test files that can be run, without helpers and data."""
        if self.name == "junit":
            return [file for file in files if not _DATA.search(file)] or list(files)
        if self.name == "go":
            return [file for file in files if file.endswith("_test.go") or "testdata/" in file]
        if self.name == "pytest":
            code = [file for file in files if re.search(r"(?<!conftest)(?<!__init__)\.py$", file)]
            return [file for file in code if re.search(r"(^|/)test[^/]*$|_tests?\.py$", file)] or code
        snapshots = (re.sub(r"__snapshots__/(.*)\.snap$", r"\1", file) for file in files)
        code = [file for file in dict.fromkeys(snapshots) if re.search(r"(?<![.-]d)\.[cm]?[jt]sx?$", file)]
        code = [file for file in code if not re.search(r"(^|/)_*(fixtures?|helpers?|mocks)\w*[/.]", file)]
        return [file for file in code if re.search(r"(^|[/._-])(test|spec)[._-][^/]*$", file)] or code

    def command(self, files: Sequence[str]) -> str:
        """Shell lines for the project's folder, which run `files` and write the file $out/report."""
        paths = shlex.join(f"./{file}" if file.startswith("-") else file for file in files)
        if self.name == "junit":
            filled = self.program.replace("{report}", '"$out/report"').replace("{files}", paths)
            return f"(\n{filled}\n)\n{_GATHER}"
        if self.name == "go":
            # From within each folder, since a repository may hold several modules.
            folders = {posixpath.dirname(re.sub(r"(^|/)testdata/.*", r"\1x", file)) for file in files}
            return (
                f"for folder in {shlex.join(f'./{folder}' for folder in sorted(folders))}; do\n"
                f'(cd "$folder" && {self._start} -json -vet=off -count=1 .); done >"$out/report"'
            )
        return f"{self._start} {_OPTIONS[self.name]} {paths}"

    def run(self, sandbox: Sandbox, files: Sequence[str], timeout: float = 300) -> Report:
        """Run those of `files` that hold tests."""
        if not (files := self.select(files)):
            return Report({}, f"None of the test files is one that {self.name} runs.")
        files = [posixpath.relpath(f"/{file}", f"/{self.folder}") for file in files]
        start = f'{_FOLDER}; rm -rf "$out"; mkdir "$out"; cat >"$out/reporter.cjs"; pwd -P >"$out/root"'
        script = f"{start}; sleep 0.02; cd -- {shlex.quote(self.folder)} || exit\n{self.command(files)}"
        done = sandbox.run(script, timeout=timeout, stdin=_REPORTERS.get(self.name, "").encode())
        read = sandbox.shell.run(
            f'{_FOLDER}; cat "$out/root" "$out/report" 2>/dev/null', timeout=120, cap=MAX_REPORT_BYTES
        )
        root, _, report = read.output.partition(b"\n")
        workspace = f"{root.decode(errors='replace') or sandbox.workdir}/"
        seen = _PARSERS[self.name](report, files)
        tests = reports.merge((name.replace(workspace, ""), outcome) for name, outcome in seen)
        log = done.text + (reports.go_log(report)[-_LOG_CHARACTERS:] if self.name == "go" else "")
        return Report(tests, log, timed_out=done.status is None)
