"""The command line of `kermes`, and its short commands."""

import argparse
import os
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path

from kermes import VERSION
from kermes_cli import selftest, toolkit
from kermes_cli.coverage import command as coverage
from kermes_cli.report import FORMATS


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="kermes", description="Build unmodified CUDA programs for AMD GPUs."
    )
    parser.add_argument("--version", action="version", version=f"kermes {VERSION}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    usage = "kermes run FILE.cu [nvcc flags] [-- arguments]"
    commands.add_parser("run", help="compile a program and run it", usage=usage).add_argument(
        "file"
    )
    commands.add_parser("nvcc", help="the compiler; it takes nvcc's flags")

    env = commands.add_parser("env", help='use as: eval "$(kermes env)", then build as usual')
    env.add_argument("--arch", metavar="gfx942,gfx1100", help="the AMD targets to build for")
    env.set_defaults(run=lambda given: _print_environment(given.arch))

    setup = commands.add_parser("setup", help="install the toolchain and build the toolkit now")
    setup.add_argument("--prefix", metavar="DIR", help="where, in place of KERMES_HOME")
    setup.set_defaults(run=lambda given: _set_up(given.prefix))

    check = commands.add_parser("doctor", help="say what was found, and what to fix")
    check.set_defaults(run=_doctor)

    test = commands.add_parser("selftest", help="run the conformance programs on this device")
    selftest.declare(test)

    look = commands.add_parser("inspect", help="list the targets and kernels in a binary")
    look.add_argument("file", type=Path)
    look.add_argument("--disassemble", action="store_true", help="print the machine code too")
    look.set_defaults(run=_inspect)

    scan = commands.add_parser("scan", help="list what a project uses that kermes lacks")
    scan.add_argument("path", type=Path, help="a folder or a source file")
    scan.add_argument("--format", choices=FORMATS, default="text")
    scan.add_argument("--compile-commands", type=Path, metavar="FILE", help="if it is elsewhere")
    scan.add_argument("--strict", action="store_true", help="fail on differences and doubts too")
    scan.set_defaults(run=_scan)
    coverage.add_to(commands)
    return parser


def main(arguments: Sequence[str]) -> int:
    """Run a command, and return its exit status."""
    given = _parser().parse_args(arguments or ["--help"])
    return int(given.run(given) or 0)


# Each command imports only what it needs, so that the quick ones start quickly.
def _doctor(_: argparse.Namespace) -> int:
    from kermes_cli import doctor

    return doctor.main()


def _inspect(given: argparse.Namespace) -> None:
    from kermes_cli import inspection

    inspection.main(given.file, disassemble=given.disassemble)


def _scan(given: argparse.Namespace) -> int:
    from kermes_cli.scan import command

    return command.main(given.path, given.compile_commands, given.format, strict=given.strict)


def _set_up(prefix: str | None) -> None:
    if prefix:
        os.environ["KERMES_HOME"] = prefix
    print(toolkit.ensure())
    if prefix:
        home = shlex.quote(str(Path(prefix).absolute()))
        print(f"kermes: to use this installation, export KERMES_HOME={home}", file=sys.stderr)


def _print_environment(arch: str | None) -> None:
    from kermes_cli import environment

    for name, value in environment.settings(arch.split(",") if arch else []).items():
        print(f"export {name}={shlex.quote(value)}")
