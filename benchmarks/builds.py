"""Compiles files with each compiler in turn, and controls what kermes's cache holds meanwhile."""

import contextlib
import itertools
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from benchmarks import costs, frame
from benchmarks.compilers import Command
from benchmarks.costs import Cost
from benchmarks.programs import Program

COLD = "cold"
"""Beside the compilers' names: kermes with an empty cache."""
Costs = Mapping[str, Cost]
"""By compiler. One that is missing has no entry."""

_TURNS = itertools.count()


@contextlib.contextmanager
def _excused(name: str, program: Program) -> Iterator[None]:
    """Another release of a rival may reject a file. Only kermes's failure ends the section."""
    try:
        yield
    except subprocess.CalledProcessError as failure:
        if name in ("kermes", COLD):
            raise
        frame.note(f"{failure.stderr}{name} cannot build {program.name}, so its cells stay empty")


class Build:
    """Like a clean build on a machine where kermes has been used before.

    Its cache starts with what an empty kernel leaves, under the flags of `model`. Then it gathers
    what the build's files leave, and none of them is compiled twice.
    """

    def __init__(self, work: Path, model: Program, targets: Sequence[str]) -> None:
        self._folder = Path(tempfile.mkdtemp(dir=work))
        self._cache = self._folder / "cache"
        self._targets = targets
        self._seen: set[Program] = set()
        empty = self._folder / "empty.cu"
        empty.write_text("__global__ void nothing() {}\n")
        command = dict(self._commands(model, ["kermes"]))["kermes"]
        self._cache.mkdir()
        costs.timed([str(empty) if w == str(model.source) else w for w in command], self._using())
        shutil.copytree(self._cache, self._folder / "start")

    def restart(self) -> None:
        """Forget every file."""
        shutil.rmtree(self._cache)
        shutil.copytree(self._folder / "start", self._cache)
        self._seen.clear()

    def _using(self, cache: Path | None = None) -> dict[str, str]:
        return {**os.environ, "KERMES_CACHE": str(cache or self._cache)}

    def _commands(self, program: Program, names: Sequence[str]) -> Iterator[tuple[str, Command]]:
        for name in names:
            if command := program.command("kermes" if name == COLD else name, self._targets):
                yield name, [*command, "-c", "-o", str(self._folder / "out.o")]

    def _admit(self, program: Program, names: Sequence[str]) -> None:
        if "kermes" in names:
            assert program not in self._seen, "a file must not warm its own compile"
            self._seen.add(program)

    def timed(self, program: Program, names: Sequence[str]) -> dict[str, Cost]:
        """What a file costs each of these compilers. They take turns at going first."""
        self._admit(program, names)
        turn, found = next(_TURNS) % len(names), {}
        for name, command in self._commands(program, [*names[turn:], *names[:turn]]):
            with _excused(name, program), tempfile.TemporaryDirectory(dir=self._folder) as empty:
                cache = Path(empty) if name == COLD else None
                found[name] = costs.timed(command, self._using(cache))
        times = (f"{name} {cost.wall:.2f} s ({cost.cpu:.2f} CPU)" for name, cost in found.items())
        frame.note(f"{program.title}: {', '.join(sorted(times))}")
        return found

    def megabytes(self, program: Program, names: Sequence[str]) -> dict[str, float]:
        """The peak memory of each of these compilers."""
        self._admit(program, names)
        found = {}
        for name, command in self._commands(program, names):
            with _excused(name, program):
                found[name] = costs.peak_bytes(command, self._using()) / 1e6
        return found
