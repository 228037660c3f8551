"""A gateway with one open session, and the real SDK pointed at it."""

from contextlib import contextmanager, suppress
from types import SimpleNamespace

from anthropic import Anthropic, APIError

from tarebench.core.experiment import Limits, Trial
from tarebench.core.prices import Catalog
from tarebench.gateway import Gateway, Ledger, Session
from tarebench.interventions import INTERVENTIONS
from tarebench.providers.base import Provider, Route

CATALOG = Catalog.load()
KEY = "sk-the-real-key"
ASK = {"model": "claude-sonnet-5-5", "max_tokens": 1000, "messages": [{"role": "user", "content": "Hello"}]}


class KeyedProvider(Provider):
    def route(self, model, catalog):
        return Route(self.base_url, KEY)


def new_session(*interventions, **limits):
    built = [INTERVENTIONS.build(spec) if isinstance(spec, dict) else spec for spec in interventions]
    return Session(Trial(task="t", arm="a", repeat=0), 0, "0" * 12, Limits(**limits), built), built


@contextmanager
def metered(url, *interventions, budget=None, provider=None, trace=None, **limits):
    """`provider` holds settings, in place of two quick retries."""
    rows = []
    session, built = new_session(*interventions, **limits)
    session.trace = trace
    ledger = Ledger(rows.append, budget)
    settings = {"backoff_s": 0.001} | ({"retries": 2} if provider is None else provider)
    with (
        Gateway(KeyedProvider(kind="anthropic", base_url=url, **settings), CATALOG, ledger) as gateway,
        gateway.open(session),
    ):
        yield SimpleNamespace(
            client=Anthropic(base_url=gateway.url, api_key=session.token, max_retries=0),
            gateway=gateway,
            session=session,
            ledger=ledger,
            interventions=built,
            rows=rows,
            ended=lambda: [row for row in rows if row.state == "ended"],
        )


def ask(m, stream=False, **request):
    with suppress(APIError):
        if not stream:
            return m.client.messages.create(**ASK | request)
        with m.client.messages.stream(**ASK | request) as reply:
            return reply.get_final_message()
    return None
