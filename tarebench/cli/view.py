"""The command `view`: a run's tasks and steps in the browser."""

import signal
import threading
import webbrowser
from argparse import ArgumentParser, Namespace
from contextlib import suppress
from pathlib import Path

from tarebench.cli.options import port
from tarebench.cli.output import complain
from tarebench.viewer.reader import RunReader
from tarebench.viewer.server import ViewerServer


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("run", type=Path, metavar="RUN", help="a run's folder")
    parser.add_argument("--port", type=port, default=0, help="a loopback port (default: any free one)")
    parser.add_argument("--no-browser", action="store_true", help="only print the address")


def main(args: Namespace) -> int:
    reader = RunReader(args.run)
    reader.index()  # A folder that is no run is refused here, and not in the browser.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with ViewerServer(reader, port=args.port) as server, suppress(KeyboardInterrupt):
        print(server.address, flush=True)
        complain("Serving the run on this machine only. Keep the address to yourself. Ctrl-C stops it.")
        if not args.no_browser:
            webbrowser.open(server.address)
        threading.Event().wait()
    return 0
