"""One run of nvcc: its options, its scratch folder, and how it runs tools and writes files."""

import contextlib
import copy
import itertools
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from kermes import cache
from kermes.diagnostics import ToolFailed
from nvcc_compat import architectures
from nvcc_compat.host_compiler import HostCompiler
from nvcc_compat.options import Options

if TYPE_CHECKING:
    from kermes.llvm.module import Module

Command = Sequence[str | Path]


class Job:
    """What every step of a run shares."""

    def __init__(self, options: Options, toolkit: Path, scratch: Path) -> None:
        self.options = options
        self.toolkit = toolkit
        self.targets = architectures.gfx_targets(options)
        self.architecture = architectures.cuda_architecture(options)
        self._scratch = scratch
        self._serial = itertools.count()

    @cached_property
    def host(self) -> HostCompiler:
        """The compiler that -ccbin names."""
        return HostCompiler(self.options.host_compiler)

    def with_options(self, options: Options) -> "Job":
        """This job, for a step that goes by other options."""
        step = copy.copy(self)
        step.options = options
        return step

    def temporary(self, name: str) -> Path:
        """A new path with this file name, which is gone after the run."""
        folder = self._scratch / str(next(self._serial))
        folder.mkdir()
        return folder / Path(name).name

    def announce(self, command: Command) -> None:
        """Print a step under -v, in the form that build systems parse."""
        if self.options.verbose:
            sys.stderr.write(f"#$ {' '.join(map(_quoted, command))}\n")

    def warn(self, text: str) -> None:
        """Print a warning, unless under -w."""
        if self.options.warnings:
            print(f"kermes: warning: {text}", file=sys.stderr)

    def run(self, command: Command) -> None:
        """Run a tool, which reports its own errors."""
        with self.running(command):
            pass

    @contextlib.contextmanager
    def running(self, command: Command) -> Iterator[None]:
        """Run a tool alongside the `with` block, and wait for it at the end."""
        self.announce(command)
        if self.options.dry_run:
            yield
            return
        with subprocess.Popen(command) as tool:
            try:
                yield
                if tool.wait():
                    raise ToolFailed(tool.returncode)
            finally:
                tool.terminate()

    def publish(self, content: Path | bytes, output: str | Path) -> None:
        """Put a finished file, or bytes, at a user's path in one step. `-` is standard output."""
        if self.options.dry_run:
            return
        destination = Path(output)
        if output == "-":
            sys.stdout.buffer.write(_bytes(content))
        elif destination.exists() and not destination.is_file():  # such as /dev/null
            destination.write_bytes(_bytes(content))
        else:
            try:
                with cache.written_aside(destination) as draft:
                    if isinstance(content, Path):
                        shutil.copy(content, draft)
                    else:
                        draft.write_bytes(content)
            except OSError as failure:
                raise OSError(failure.errno, failure.strerror, str(output)) from None

    def keep(self, content: Path | bytes, name: str) -> None:
        """Save an intermediate file under --keep."""
        if self.options.keep:
            self.publish(content, Path(self.options.keep_folder, name))

    def keep_ir(self, module: "Module", name: str) -> None:
        """Save a module's text under --keep."""
        if self.options.keep:
            self.keep(str(module).encode(), name)


def _bytes(content: Path | bytes) -> bytes:
    return content.read_bytes() if isinstance(content, Path) else content


def _quoted(word: str | Path) -> str:
    # CMake looks for the -L arguments of the link line as LIBRARIES spells them.
    is_folder = re.fullmatch(r'-L[^"$`\\!]+', str(word))
    return f'"{word}"' if is_folder else shlex.quote(str(word))
