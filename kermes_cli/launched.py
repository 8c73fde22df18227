"""The start and end of the toolkit's programs, which a build runs often and briefly."""

import gc
import os
import sys

_ALLOCATIONS_PER_COLLECTION = 200_000
_SIDES = 2


def run(clang: str) -> None:
    """Run the `kermes` command, and end the process."""
    gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
    from nvcc_compat import spares

    has_cuda = sys.argv[1] == "nvcc" and any(word.endswith(".cu") for word in sys.argv)
    with spares.ready(clang, _SIDES if has_cuda else 0):
        from kermes_cli.main import main

        status = main()
    try:
        for stream in filter(None, (sys.stdout, sys.stderr)):
            stream.flush()
    except OSError:
        sys.exit(status)  # which reports it
    os._exit(status)  # taking Python and LLVM apart would be a tenth of a small compilation
