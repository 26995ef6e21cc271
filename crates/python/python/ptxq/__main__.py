"""The `ptxq` command."""

import signal
import sys

from ptxq._native import run_command


def main() -> int:
    """Run the command on `sys.argv`, and return its exit status."""
    # Python would see Ctrl-C only once the command has finished.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return run_command(["ptxq", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
