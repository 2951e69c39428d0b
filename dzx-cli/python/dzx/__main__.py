"""The `dzx` command, for `pipx`, `uvx` and `python -m dzx`."""

import glob
import signal
import sys

from dzx import _native


def main() -> int:
    """Run the command with this process's arguments, and give its exit code."""
    # Python's handler would only note Ctrl-C until the command had ended.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    words = sys.argv[1:]
    if sys.platform == "win32":
        # The shells of Windows leave wildcards to the program.
        words = [path for word in words for path in sorted(glob.glob(word)) or [word]]
    return _native.main(["dzx", *words])


if __name__ == "__main__":
    sys.exit(main())
