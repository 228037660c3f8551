"""The command `simulate`: serve the simulated provider."""

import signal
import threading
from argparse import ArgumentParser, Namespace
from contextlib import suppress

from tarebench.cli.options import add_overrides, port
from tarebench.cli.output import complain
from tarebench.config import compose
from tarebench.core.text import dollars
from tarebench.providers.simulator import SimulatedProvider
from tarebench.setup.benchmark import BenchmarkSetup


def arguments(parser: ArgumentParser) -> None:
    add_overrides(parser)
    parser.add_argument("--port", type=port, default=0, help="a loopback port (default: any free one)")
    parser.epilog = (
        "It knows the fixes of the experiment's tasks (default: quickstart), and prints its address."
    )


def main(args: Namespace) -> int:
    default = (
        [] if any("experiment=" in override for override in args.overrides) else ["+experiment=quickstart"]
    )
    setup = BenchmarkSetup.of(compose([*default, *args.overrides, "provider=simulated"], args.config_dir))
    assert isinstance(setup.provider, SimulatedProvider)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with setup.provider.simulator(
        setup.experiment, setup.suite.load(), setup.catalog, args.port
    ) as simulator:
        with suppress(KeyboardInterrupt):
            print(simulator.url, flush=True)
            complain("Serving the simulated provider. Any key is accepted. Ctrl-C stops it.")
            threading.Event().wait()
        complain(f"{simulator.calls} calls, {dollars(simulator.dollars, exact=True)} simulated.")
    return 0
