"""An error about a header never shows its value."""

import pytest

from tarebench.config.compose import compose
from tarebench.core.errors import InputError


@pytest.mark.parametrize(
    "rest", ["={x-a: Bearer s3cr3t=(x}", ".x=s3cr3t,b", '.x="s3cr3t${"', ".x:s3cr3t", ".x=s3cr3t(a)"]
)
def test_a_header_that_cannot_be_read_is_not_quoted(rest):
    with pytest.raises(InputError, match="NAME='VALUE'") as raised:
        compose(["+experiment=quickstart", f"provider.headers{rest}"])
    assert "s3cr3t" not in str(raised.value)


def test_the_advised_spelling_works_and_an_unset_variable_is_named():
    config = compose(["+experiment=quickstart", "provider.headers.x-a='Bearer a=(b,c'"])
    assert config.provider["headers"] == {"x-a": "Bearer a=(b,c"}
    with pytest.raises(InputError, match="NO_SUCH_VARIABLE"):
        compose(["+experiment=quickstart", "provider.headers.x=${oc.env:NO_SUCH_VARIABLE}"])
