"""Maps requests to the functions behind them."""

import logging
import re
from urllib.parse import parse_qsl, urlsplit

from . import comments, search, sessions, sla, tags, tickets, users
from .errors import DeskError, Invalid, NotFound

log = logging.getLogger("deskline")


def handle(desk, method, url, token=None, body=None):
    desk.db.commit()
    try:
        with desk.db:
            return 200, _route(desk, method, urlsplit(url), token, body or {})
    except DeskError as error:
        return error.status, {"error": str(error)}
    except Exception:
        log.exception("unhandled error")
        return 500, {"error": "internal error"}


def _text(body, field, default=None):
    value = body.get(field, default) if isinstance(body, dict) else None
    if not isinstance(value, str):
        raise Invalid(f"{field} must be text")
    return value


def _route(desk, method, url, token, body):
    if (method, url.path) == ("POST", "/login"):
        return {"token": sessions.login(desk, _text(body, "email"), _text(body, "password"))}
    user = sessions.authenticate(desk, token)
    if (method, url.path) == ("GET", "/tickets"):
        query = dict(parse_qsl(url.query))
        number = query.get("page", "1")
        if not number.isdecimal():
            raise Invalid("page must be a number")
        return {"ids": search.page(desk, user, query.get("q", ""), int(number))}
    if (method, url.path) == ("POST", "/tickets"):
        return {
            "id": tickets.create(
                desk, user, _text(body, "subject"), _text(body, "priority", "normal")
            )
        }
    match = re.fullmatch(r"/tickets/(\d{1,18})(/\w+)?", url.path)
    if match:
        ticket = tickets.get_for(desk, user, int(match[1]))
        if (method, match[2]) == ("GET", None):
            return _view(desk, user, ticket)
        if (method, match[2]) == ("POST", "/comments"):
            return {
                "id": comments.add(
                    desk, user, ticket["id"], _text(body, "text"), bool(body.get("internal"))
                )
            }
        if (method, match[2]) == ("POST", "/tags"):
            users.require_agent(desk, user)
            tags.add(desk, ticket["id"], _text(body, "tag"))
            return {"tags": tags.of(desk, ticket["id"])}
    raise NotFound("no such page")


def _view(desk, user, ticket):
    return {
        "subject": ticket["subject"],
        "status": ticket["status"],
        "assignee": ticket["assignee"] and users.get(desk, ticket["assignee"])["email"],
        "tags": tags.of(desk, ticket["id"]),
        "comments": comments.thread(desk, user, ticket["id"]),
        "due": sla.due(desk, ticket["id"]),
    }
