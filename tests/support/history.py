"""Made-up histories with branches, written by one git process."""

import json
import subprocess


def fix(name, value=1):
    """The files of a change to code and its test."""
    return {f"src/{name}.py": f"{name} = {value}\n", f"tests/test_{name}.py": f"assert {name} == {value}\n"}


class History:
    """A bare repository whose commits are a day apart, from 2024-01-01."""

    def __init__(self, path, files=None):
        self.path, self._commits, self._marks = path, 0, {}
        subprocess.run(["git", "init", "-q", "--bare", "--template=", "-b", "main", path], check=True)
        command = ["git", "-C", path, "fast-import", "--quiet", "--force"]
        self._git = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.tip = None
        self.commit("Start", files or fix("start"))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._git.communicate()

    def commit(self, message, files, parents=None):
        """A file's content is text, or None to remove it. Returns the commit's hash."""
        self._commits += 1
        parents = [self.tip] if parents is None and self.tip else parents or []
        lines = [f"commit refs/heads/main\nmark :{self._commits}"]
        lines += [f"committer t <t@localhost> {1_704_024_000 + self._commits * 86_400} +0000", _data(message)]
        lines += [
            f"{'merge' if index else 'from'} :{self._marks[each]}" for index, each in enumerate(parents)
        ]
        for name, text in files.items():
            path = json.dumps(name, ensure_ascii=False)
            lines.append(f"D {path}" if text is None else f"M 644 inline {path}\n{_data(text)}")
        lines.append(f"\nget-mark :{self._commits}\n")
        self._git.stdin.write("\n".join(lines).encode(errors="surrogateescape"))
        self._git.stdin.flush()
        self.tip = self._git.stdout.readline().decode().strip()
        self._marks[self.tip] = self._commits
        return self.tip

    def merge(self, message, *commits):
        """Make a branch of `(message, files)` pairs, and merge it."""
        base, files = self.tip, {}
        for each in commits:
            self.commit(*each)
            files |= each[1]
        return self.commit(message, files, [base, self.tip])


def _data(text):
    return f"data {len(text.encode(errors='surrogateescape'))}\n{text}"
