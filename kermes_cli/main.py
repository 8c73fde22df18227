"""The `kermes` command."""

import sys

from kermes.diagnostics import KermesError
from kermes_cli import service, toolkit


def main() -> int:
    """Run the command line."""
    try:
        if sys.argv[1] == "service":
            return service.main(sys.argv[2:])
        print(toolkit.ensure())
        return 0
    except KermesError as failure:
        print(failure, file=sys.stderr)
        return 1
