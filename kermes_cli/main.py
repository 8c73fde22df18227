"""The `kermes` command."""

import contextlib
import os
import signal
import sys
from collections.abc import Sequence

from kermes.diagnostics import KermesError, ToolFailed


def main() -> int:
    """Run the command line, and turn what a user can act on into a message."""
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, _stop)
    if sys.stdout is None:  # started with it closed
        sys.stdout = open(os.devnull, "w")  # noqa: SIM115, PTH123
    try:
        return _dispatch(sys.argv[1:])
    except ToolFailed as failure:
        return max(failure.status, 1)
    except KermesError as failure:
        print(failure, file=sys.stderr)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as failure:
        place = f"{failure.filename}: " if failure.filename else ""
        print(f"kermes: error: {place}{failure.strerror or failure}", file=sys.stderr)
    except (KeyboardInterrupt, _Stopped) as stop:
        # Python's own exit would wait for the threads that are inside LLVM.
        with contextlib.suppress(OSError):
            sys.stdout.flush()
        os._exit(128 + (stop.args[0] if stop.args else signal.SIGINT))
    return 1


class _Stopped(BaseException):
    """A signal arrived. Unwinding removes temporary files and ends child processes."""


def _stop(number: int, _: object) -> None:
    raise _Stopped(number)


def _dispatch(arguments: Sequence[str]) -> int:
    # These take their arguments as they are, and are too frequent to pay for argparse.
    match arguments:
        case ["nvcc", *rest]:
            from kermes import allocator
            from kermes_cli import toolkit
            from nvcc_compat import driver

            allocator.tune_children()
            return driver.main(rest, toolkit.ensure())
        case ["service", *rest] if rest:
            from kermes_cli import service

            return service.main(rest)
        case ["run", *rest] if rest and rest[0] not in ("-h", "--help"):
            from kermes_cli import run

            return run.main(rest)
    from kermes_cli import commands

    return commands.main(arguments)
