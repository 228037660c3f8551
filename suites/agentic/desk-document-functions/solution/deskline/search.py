"""Finding tickets by subject, newest first."""

from . import users
from .errors import Invalid


def matching(desk, user_id, text):
    """Find the tickets that a user may see by subject.

    Args:
        desk: The help desk.
        user_id: The user's id.
        text: Literal text to find in the subject.

    Returns:
        Their ids, newest first.
    """
    return desk.column(
        "SELECT id FROM tickets WHERE instr(lower(subject), lower(?)) AND (? OR customer = ?) ORDER BY id DESC",
        text,
        users.is_agent(desk, user_id),
        user_id,
    )


def page(desk, user_id, text="", number=1):
    """Give one page of search results.

    Args:
        desk: The help desk.
        user_id: The user's id.
        text: Literal text to find in the subject.
        number: The page, counting from 1.

    Returns:
        Up to 25 ticket ids.

    Raises:
        Invalid: If the number is below 1.
    """
    if number < 1:
        raise Invalid("pages count from 1")
    return matching(desk, user_id, text)[(number - 1) * 25 : number * 25]


def page_count(desk, user_id, text=""):
    """Count the pages of a search.

    Args:
        desk: The help desk.
        user_id: The user's id.
        text: Literal text to find in the subject.

    Returns:
        The number of pages, 0 if nothing matches.
    """
    return (len(matching(desk, user_id, text)) + 24) // 25
