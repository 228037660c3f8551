"""The ways in which providers spell the name of one Claude model."""

import re
from typing import Literal, NamedTuple

_VERSION = r"\d{1,2}(?:[-.]\d{1,2})?"
_CLAUDE = re.compile(
    rf"""(?P<route>bedrock/|vertex_ai/|openrouter/|arn:aws[\w:-]*/)?
    (?:(?P<bedrock>(?:[a-z]{{2,6}}(?:-gov)?\.)?anthropic\.)|(?P<vendor>anthropic/))?
    claude-(?:(?P<family>[a-z]+)-(?P<version>{_VERSION})|(?P<version2>{_VERSION})-(?P<family2>[a-z]+))
    (?:-latest|-\d{{8}}|-\d{{4}}-\d\d-\d\d|(?P<vertex>(?:-v\d)?@(?:\d{{8}}|default|latest)))?
    (?(bedrock)(?:-v\d(?::\d)?)?)(?:\[1m\])?""",
    re.VERBOSE | re.ASCII,
)
_SNAPSHOT = re.compile(r"-(\d{8}|\d{4}-\d\d-\d\d)$")


class Claude(NamedTuple):
    """A Claude model, and who sells it under this spelling."""

    family: str
    version: tuple[int, int]
    seller: Literal["anthropic", "aws", "aws-gov", "google", "openrouter"]
    regional: bool
    """Bedrock's price depends on whether the name is a `global.` one."""

    @property
    def id(self) -> str:
        """Anthropic's name for it, as the price files spell it."""
        major, minor = self.version
        return f"claude-{self.family}-{major}" + f"-{minor}" * bool(minor)


def claude(name: str) -> Claude | None:
    """The whole name must be understood, so `claude-opus-4-10` and `claude-opus-4-1-pro` are not Opus 4.1.

    >>> claude("us.anthropic.claude-sonnet-4-20250514-v1:0").id
    'claude-sonnet-4'
    """
    if not (found := _CLAUDE.fullmatch(name.lower())):
        return None
    written, route = found["version"] or found["version2"], found["route"]
    major, minor, *_ = (*map(int, re.split("[-.]", written)), 0)
    model = Claude(found["family"] or found["family2"], (major, minor), "anthropic", False)
    if "-gov." in (found["bedrock"] or ""):
        return model._replace(seller="aws-gov")
    if found["bedrock"] or route == "bedrock/":
        return model._replace(seller="aws", regional=found["bedrock"] != "global.anthropic.")
    if found["vertex"] or route == "vertex_ai/":
        return model._replace(seller="google")
    if route == "openrouter/" or (found["vendor"] and "." in written):
        return model._replace(seller="openrouter")
    return model


def billed(served: str, sent: str) -> str:
    """The name whose price applies. A reseller bills at its own, whichever spelling it answers with."""
    asked, answered = claude(sent), claude(served)
    if sent.removeprefix("bedrock/").startswith("arn:aws") and not asked:
        return sent  # As an application profile's, it does not show whether the regional price applies.
    if not (asked and answered and asked.id == answered.id) or asked.seller == answered.seller == "anthropic":
        return served
    # A gateway in front of Bedrock passes on the name that was billed.
    return served if answered.seller.startswith("aws") and not asked.seller.startswith("aws") else sent


def undated(name: str) -> str:
    return _SNAPSHOT.sub("", name)
