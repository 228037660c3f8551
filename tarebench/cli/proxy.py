"""The `proxy` command, which serves the holdout's gateway on a loopback port."""

import signal
import threading
from argparse import ArgumentParser, Namespace
from contextlib import suppress

from tarebench.cli import live
from tarebench.cli.options import port


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--port", type=port, default=8484, help="a loopback port; 0 is any free one (default: 8484)"
    )
    live.arguments(parser)
    parser.epilog = "It prints its address. Give that to your agent as ANTHROPIC_BASE_URL."


def main(args: Namespace) -> int:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with live.holdout(args, args.port) as (gateway, _), suppress(KeyboardInterrupt):
        print(gateway.url, flush=True)
        variables = gateway.cloud_environment or {"ANTHROPIC_BASE_URL": gateway.url}
        settings = " ".join(f"{name}={value}" for name, value in variables.items())
        live.say(f"Start your agent with {settings}. Ctrl-C stops the proxy.")
        threading.Event().wait()
    return 0
