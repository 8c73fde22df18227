"""`kermes run`: compile a program and run it, leaving nothing behind."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

from kermes_cli import toolkit
from nvcc_compat import command_line, driver
from nvcc_compat.options import Phase


def main(arguments: Sequence[str]) -> int:
    """Take nvcc's arguments, then after `--` the program's. Returns the program's exit status."""
    split = arguments.index("--") if "--" in arguments else len(arguments)
    options = command_line.parse(arguments[:split])
    name = Path(options.inputs[0]).stem if options.inputs else ""
    with tempfile.TemporaryDirectory(prefix="kermes-") as folder:
        options = options._replace(
            phases=(*options.phases, Phase.RUN),
            output=options.output or str(Path(folder, name or "program")),
            run_args=(*options.run_args, *arguments[split + 1 :]),
        )
        return driver.build(options, toolkit.ensure())
