# Runs in the test container: guard.sh save|restore PATTERN
# `save` copies the paths that match. `restore` prints those that differ since then, and puts them back.
# Git is no help here: a patch can change what it ignores, and images carry edits that were never committed.
set -euo pipefail
export LC_ALL=C
pattern=$2
state=/tmp/tarebench-guard

# Root has no capabilities here, and an image may hold other users' files.
guarded() {
  find . -regextype posix-extended \( -path ./.git -o ! -type l ! -readable \) -prune \
    -o ! -type d -regex "\./($pattern)(/.*)?" "$@"
}
# Each record is a fact about a file, two spaces, and its path.
list() { { guarded -printf '%y%m%l  %p\0' && guarded -type f -exec md5sum -z {} +; } | sort -z; }
paths() { sed -z 's|  \./|\n./|; s|^[^\n]*\n||' | sort -zu; }

if [ "$1" = save ]; then
  mkdir -p "$state"
  list >"$state/before"
  paths <"$state/before" | tar --null -T - -cf "$state/files.tar"
else
  list >"$state/after"
  if ! cmp -s "$state/before" "$state/after"; then
    sort -z "$state/before" "$state/after" | uniq -zu | paths
    comm -z -13 "$state/before" "$state/after" | paths >"$state/written"
    xargs -0r rm -f <"$state/written"
    # A folder left empty could stand in the place of a file.
    xargs -0r dirname -z <"$state/written" | xargs -0r rmdir -p 2>/dev/null || true
    tar -xpf "$state/files.tar" --no-same-owner --skip-old-files
  fi
  rm -r "$state"
fi
