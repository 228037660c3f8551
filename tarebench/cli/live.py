"""The flags and the set-up that the `proxy` and `wrap` commands share."""

import os
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

from tarebench.cli import live_cloud
from tarebench.cli.options import add_config_dir, port, share
from tarebench.cli.output import complain
from tarebench.core.errors import InputError
from tarebench.core.installed import user_folders
from tarebench.core.models import Frozen, validate
from tarebench.core.prices import BaseUrl, Catalog
from tarebench.holdout.arm import LiveArm, read_choice, serving
from tarebench.holdout.gateway import LiveGateway, Plan, SessionRecorder
from tarebench.holdout.store import Holdout, StoreSettings
from tarebench.providers.base import KNOWN_HOSTS, Provider

RATE = "TAREBENCH_HOLDOUT_RATE"
OUTER = "TAREBENCH_OUTER_WRAP"
"""For a nested wrap: the outer one's own address, a space, and its upstream."""


class _Addresses(Frozen):
    upstream: BaseUrl | None
    via: BaseUrl | None


def arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--arm", default="plain", metavar="NAME", help="the treatment, from conf/arm (default: plain, none)")
    add(
        *("--rate", "--holdout-rate"),
        type=_rate,
        default=os.environ.get(RATE) or "0.05",
        help=f"the share of new sessions held out; 0 turns it off (default: ${RATE}, or 0.05)",
    )
    add("--upstream", metavar="URL", help="where model calls go (default: the provider's address)")
    add("--provider", metavar="NAME", help="a file of conf/provider (default: anthropic)")
    add("--via", metavar="URL", help="a running proxy as the treatment; it must forward to --meter-port")
    add("--meter-port", type=port, default=0, metavar="PORT", help="the loopback port for that proxy")
    add("--store", type=Path, metavar="DIR", help="the records (default: ~/.local/state/tarebench/holdout)")
    add(
        *("--cap-usd", "--cap"),
        type=float,
        metavar="USD",
        help="on a session's cost, set once (default: a new store chooses it from its first 50 sessions)",
    )
    add("--method", choices=["betting", "bernstein"], help="the headline's, set once (default: betting)")
    add_config_dir(parser)


def _rate(text: str) -> float:
    try:
        return share(text)
    except ArgumentTypeError as error:
        raise ArgumentTypeError(f"{error} (see also ${RATE})") from None


def say(message: str) -> None:
    with suppress(OSError):  # A closed terminal must not fail a request.
        complain(f"tarebench: {message}")


def past_outer(upstream: str | None, provider: str | None) -> str | None:
    """Inside a wrap, calls go where its calls go, since the credentials are for there.

    They never pass through it, which would treat and count each one twice.
    """
    gateway, _, beyond = os.environ.get(OUTER, "").partition(" ")
    inherits = upstream.rstrip("/") == gateway if upstream else not provider
    return beyond if beyond and inherits else upstream


@contextmanager
def holdout(
    args: Namespace, listen: int = 0, wrap_id: str | None = None, project: str = ""
) -> Iterator[tuple[LiveGateway, SessionRecorder]]:
    """Check everything, then serve. The user is told the rate."""
    folders = user_folders(args.config_dir)
    addresses = {"upstream": past_outer(args.upstream, args.provider), "via": args.via}
    given = validate(_Addresses, addresses, "An address")
    if bool(args.via) != bool(args.meter_port):
        raise InputError("--via and --meter-port go together: the proxy at --via forwards to that port.")
    written = read_choice("provider", args.provider or "anthropic", folders)
    cloud = live_cloud.chosen(written if args.provider else None, args.upstream and given.upstream, folders)
    if cloud:  # Calls in other forms, as by the agent's tools, must not take their keys to it.
        written = read_choice("provider", "anthropic", folders)
    provider = validate(
        Provider, {k: v for k, v in written.items() if k in Provider.model_fields}, "provider"
    )
    if not (upstream := given.upstream or provider.base_url):
        raise InputError(f"The provider {args.provider} has no base_url. Give its address as --upstream.")
    for url in map(urlsplit, filter(None, (upstream, given.via))):
        if url.hostname in ("127.0.0.1", "localhost") and url.port in (listen, args.meter_port):
            raise InputError(
                f"{url.geturl()} is this gateway's own address, so requests would go in circles."
            )
    arm = LiveArm.load(args.arm, folders, given.via)
    if cloud and (arm.proxy or given.via):
        raise InputError(f"A proxy cannot be the treatment on {cloud.provider.title}. Choose another arm.")
    plan = Plan(
        cloud=cloud,
        upstream=upstream,
        catalog=Catalog.load(folders),
        real=bool(provider.serves) or urlsplit(upstream).hostname in KNOWN_HOSTS,
        http_proxy=(cloud.provider if cloud else provider).http_proxy,
        interventions=arm.interventions,
        via=given.via,
        meter_port=args.meter_port,
    )
    store = Holdout(args.store, choose_cap=True)
    if chosen := {
        name: value for name in ("cap_usd", "method") if (value := getattr(args, name)) is not None
    }:
        validate(StoreSettings, chosen, "The holdout's settings")
        try:
            store.fix(**chosen)
        except OSError as error:
            say(f"The cap and the method cannot be stored ({error}).")
    with (
        closing(SessionRecorder(store, args.rate, arm.label, say, wrap_id, project)) as recorder,
        serving(plan, arm.proxy, recorder, listen) as gateway,
    ):
        name = arm.label.partition("@")[0] + (" (no change)" if arm.label == "plain" else "")
        shown = (cloud.provider.base_url or cloud.provider.title) if cloud else upstream
        unused = cloud and not (cloud.provider.base_url or OUTER in os.environ)
        if cloud and os.environ.get(variable := cloud.provider.base_url_env) and unused:
            say(f"Your {variable} is not used. To send calls there, give it as --upstream.")
        say(
            f"Holdout rate: {100 * args.rate:g}% of new sessions. Treatment: {name}. Upstream: {shown}"
            if args.rate
            else f"The holdout is off (rate 0%): every new session gets {name}. Upstream: {shown}"
        )
        with ExitStack() as stack:
            if wrap_id:
                os.environ[OUTER] = f"{gateway.url} {upstream}"
                stack.callback(os.environ.pop, OUTER, None)
            yield gateway, recorder
