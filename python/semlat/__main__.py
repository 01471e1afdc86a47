"""The `semlat` command, also as `python -m semlat`. It imports no other package, so that it starts at once."""

import os
import signal
import sys

from ._native import command


def main() -> int:
    """Runs the command on this process's arguments, and returns its exit status."""
    # The command listens for Ctrl-C only where nothing else does. A job in the background goes on ignoring it.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    _open_standard_streams()
    return command(["semlat", *sys.argv[1:]])


def _open_standard_streams() -> None:
    """As a Rust program does at its start. A file that is opened later would else get a closed stream's output."""
    for stream in range(3):
        try:
            os.fstat(stream)
        except OSError:
            os.open(os.devnull, os.O_RDWR)


if __name__ == "__main__":
    sys.exit(main())
