"""Taking an agent's work out of its sandbox as a patch, and putting it into another."""

import shlex
from collections.abc import Iterable

from tarebench.sandbox.base import Sandbox

MAX_PATCH_BYTES = 8 << 20
# Plain files are compared and patched byte for byte, whatever a .gitattributes among them says of line ends.
_AS_STORED = "as_stored='* -text -ident -filter -working-tree-encoding'"
GIT_APPLY = f"""{_AS_STORED}
if [ ! -e .git ]; then
  export GIT_DIR="$TAREBENCH_STATE/apply" GIT_WORK_TREE="$PWD"
  mkdir -p "$GIT_DIR"/{{info,objects,refs}}
  echo 'ref: refs/heads/main' >"$GIT_DIR/HEAD"
  echo "$as_stored" >"$GIT_DIR/info/attributes"
fi
git apply --whitespace=nowarn"""

# The repository is made anew, because an image's own history may hold the fix. A private copy of it
# is what the patch is taken against, so the agent may commit, reset or delete .git as it likes.
# Projects work out their version from the nearest tag, the distance to it, the branch and whether the clone
# is shallow. So those stay, with empty commits to make up the distance.
_BEGIN = (
    _AS_STORED
    + r"""
set -e
export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
export GIT_AUTHOR_DATE=2000-01-01T00:00:00Z GIT_COMMITTER_DATE=2000-01-01T00:00:00Z
printf '%s\n' __pycache__/ '*.pyc' .pytest_cache/ >"$TAREBENCH_STATE/exclude"
described= branch= shallow= force=
if [ -e .git ]; then
  described=$(git -c safe.directory='*' describe --tags --long --match '*[0-9]*' 2>/dev/null) || true
  branch=$(git -c safe.directory='*' symbolic-ref -q HEAD) || true
  [ ! -e .git/shallow ] || shallow=yes
  git -c safe.directory='*' ls-files -z >"$TAREBENCH_STATE/tracked"
  cat .git/info/exclude >>"$TAREBENCH_STATE/exclude" 2>/dev/null || true
  rm -rf .git
else
  force=-f
fi
# What a mined task's environment put in the workspace, such as node_modules, is no part of the project.
installed=()
if [ -n "$TAREBENCH_ENV" ]; then
  echo node_modules >>"$TAREBENCH_STATE/exclude"
  while IFS= read -r path; do
    printf '/%s\n' "$path" >>"$TAREBENCH_STATE/exclude"
    installed+=(":(exclude,literal)$path")
  done <"$TAREBENCH_ENV/installed"
fi
git init -q --template=
[ -z "$force" ] || { mkdir -p .git/info; echo "$as_stored" >.git/info/attributes; }
printf '%s\n' '[user]' 'name = agent' 'email = agent@localhost' '[gc]' 'auto = 0' \
  '[maintenance]' 'auto = false' '[core]' 'fsync = none' \
  "excludesFile = $TAREBENCH_STATE/exclude" >>.git/config
# With a low threshold git writes one pack, which is far quicker than a file per object.
git -c core.bigFileThreshold=1 -c core.compression=1 add -A ${force:+-f -- . "${installed[@]}"}
if [ -s "$TAREBENCH_STATE/tracked" ]; then
  git update-index --add --remove -z --stdin <"$TAREBENCH_STATE/tracked" || true
fi
if [ -n "$described" ]; then
  described=${described%-g*}
  tag=${described%-*} distance=${described##*-} branch=${branch:-refs/heads/master}
  git symbolic-ref HEAD "$branch"
  for ((n = 0; n < distance; n++)); do
    printf 'commit %s\ncommitter agent <agent@localhost> 946684800 +0000\ndata 7\nRemoved\n' "$branch"
  done | git fast-import --quiet
fi
git -c core.bigFileThreshold=1m commit -q --allow-empty --no-verify -m 'Starting state'
[ -z "$described" ] || git tag -a -m '' -- "$tag" "HEAD~$distance" || true
[ -z "$shallow" ] || git rev-list --max-parents=0 HEAD >.git/shallow
cp -Rp .git "$TAREBENCH_STATE/start"
# The agent's `git log --stat` or `git diff` would otherwise hold a huge file in memory twice.
printf '%s\n' 'bigFileThreshold = 64m' >>.git/config
"""
)
_TAKE = r"""
export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1 GIT_DIR="$TAREBENCH_STATE/start" GIT_WORK_TREE="$PWD"
git -c core.bigFileThreshold=1m add -A --ignore-errors >/dev/null 2>&1
git diff --cached --binary --no-renames --no-color --no-ext-diff --no-textconv HEAD 2>/dev/null
"""
# This adds nothing to the index, so it cannot alter the patch. Without `begin`, every file counts.
_CHECKSUM = r"""
export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1 GIT_DIR="$TAREBENCH_STATE/start" GIT_WORK_TREE="$PWD"
printf '\0'
if [ -d "$GIT_DIR" ]; then
  git diff -z --name-only --no-renames HEAD
  git ls-files -z --others --exclude-standard
else
  find . -xdev \( -name .git -o -name __pycache__ -o -name .pytest_cache \) -prune -o -type f -print0
fi 2>/dev/null | xargs -0 cksum -- 2>&1 | LC_ALL=C sort | cksum
"""


def begin(sandbox: Sandbox) -> None:
    """Leave the workspace with its present state as the only commit that holds files."""
    sandbox.must(_BEGIN)


def take(sandbox: Sandbox) -> bytes | None:
    """What changed since `begin`. None if that is over the size limit, or the agent made it unreadable."""
    result = sandbox.run(_TAKE, timeout=300, cap=MAX_PATCH_BYTES)
    return result.output if result.status == 0 and not result.cut else None


def checksum(sandbox: Sandbox) -> str | None:
    """The same for two workspaces that have changed alike. None if it cannot be had in half a minute."""
    result = sandbox.run(_CHECKSUM, timeout=30)
    return result.text.rpartition("\0")[2].strip() if result.status == 0 else None


def apply(sandbox: Sandbox, patch: bytes, leave_out: Iterable[str] = ()) -> bool:
    """Apply `patch`, but for files that match a pattern in `leave_out`."""
    excludes = [f"--exclude={glob}" for pattern in leave_out for glob in globs(pattern)]
    return not patch or sandbox.run(f"{GIT_APPLY} {shlex.join(excludes)} -", stdin=patch).status == 0


def globs(pattern: str) -> list[str]:
    """A pattern matches at any depth, unless it starts with a slash."""
    return [pattern[1:]] if pattern.startswith("/") else [pattern, f"*/{pattern}"]
