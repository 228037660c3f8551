"""What a commit's message says: its pull request, what it reverts or repeats, and its own words."""

import re

_PULL_REQUEST = re.compile(
    r"\A(?:Merge pull request #|Merged PR |Pull request #|Auto merge of #|.*\([#!](?=\d+\)$))(\d+)"
    r"|^See merge request \S*!(\d+)",
    re.MULTILINE,
)
_MERGE_LINE = re.compile(
    r"\A(?:Merge (?:pull request #|(?:remote-tracking )?branch(?:es)? |tag '|commit '|\S+ into \S+$).*"
    r"|Merged in \S+ \(pull request.*|Merged PR \d+: |Pull request #\d+: )",
    re.MULTILINE,
)
_TRAILER = re.compile(
    r"^(?:(?:[\w-]+-by|cc|reviewed-on|pr-url|refs?|differential revision|[\w-]+-(?:rev)?id)"
    r": .*|\(cherry picked from commit \w+\)|See merge request \S+|-{5,}|\W*Generated with \[.*"
    r"|(?:fix(?:e[sd])?|close[sd]?|resolve[sd]?):? (?:[\w/.-]*#\d+|https?://\S+)\.?"
    r"|(?:# ?)?Conflicts:(?:\n#?\t.*)*)$\n?",
    re.MULTILINE | re.IGNORECASE,
)
_REVERT = re.compile(r"""(?:Revert(?:s|ed|ing)?\b(?![\w -]*\bwhen\b)|Reapply ["'])""", re.IGNORECASE)
_REVERTED = re.compile(
    r"(?i:\breverts?(?: commit)? ([0-9a-f]{7,64})\b|^Reverts? (?:PR |[\w.-]+/[\w.-]+)?(#\d+))"
    r'|\ARevert "(.+)"',
    re.MULTILINE,
)
_PICKED = re.compile(r"\(cherry picked from commit ([0-9a-f]{40,64})\)")


def pull_request(message: str) -> int | None:
    found = _PULL_REQUEST.search(message)
    return int((found[1] or found[2])[:18]) if found else None


def own_words(message: str) -> str:
    """The message without trailers, and without what git or a forge wrote about a merge."""
    text = _TRAILER.sub("", _MERGE_LINE.sub("", message)).strip()
    return re.sub(r"\n{3,}", "\n\n", re.sub(r"\A(.*) \([#!]\d+\)$", r"\1", text, flags=re.MULTILINE))


def is_revert(message: str) -> bool:
    """Not so a squashed pull request that only took back one of its own commits."""
    if "revert" not in message.lower():
        return False
    said = re.search("^This reverts commit ", message, re.MULTILINE) and "\n* Revert " not in message
    return bool(said or _REVERT.match(own_words(message)))


def reverted(message: str) -> list[str]:
    """What a revert names: hashes and `#12` for a pull request, and then any subject."""
    found = _REVERTED.findall(_MERGE_LINE.sub("", message).strip())
    exact = [commit.lower() or number for commit, number, _ in found if commit or number]
    return exact + [subject for *_, subject in found if subject]


def picked_from(message: str) -> list[str]:
    return _PICKED.findall(message)
