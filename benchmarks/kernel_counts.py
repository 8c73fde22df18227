"""Builds a program with each compiler, runs it on the software GPU, and counts its instructions."""

import json
import re
import subprocess
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks import compilers
from benchmarks.programs import HIP_FLAGS, hipified
from kermes import fatbin, objectfile

TARGETS = ("gfx1100", "gfx942")
OURS, HIPCC, CONTROL = "kermes", "hipcc", "control"
_HIP_COMPILERS = {HIPCC: compilers.hipcc, CONTROL: compilers.control}
_PORT = Path(__file__).parent / "kernel_sets" / "port.h"
_CODE_OBJECT = re.compile(rb"\x7fELF\x02\x01\x01\x40")  # 64 bits, for the HSA runtime


class Program(NamedTuple):
    """Sources whose exit status says whether their values were right."""

    name: str
    sources: Sequence[Path]
    includes: Sequence[Path] = ()
    arguments: Sequence[str] = ()
    options: Sequence[str] = ()


class Count(NamedTuple):
    """What a kernel ran in all of its launches, and what it occupies."""

    instructions: int
    kernel: fatbin.Kernel


def _as_hip(source: Path) -> Path:
    return source if source.suffix == ".hip" else hipified(source.parent, ".cpp") / source.name


def build(
    program: Program, compiler: str, work: Path, targets: Sequence[str] = TARGETS
) -> Path | None:
    """The executable, or None if the compiler is missing."""
    if compiler == OURS:
        words = [*compilers.kermes(*targets), *program.options, *map(str, program.sources)]
        words += [f"-I{folder}" for folder in program.includes]
    elif command := _HIP_COMPILERS[compiler](*targets):
        words = [*command, "-w", *HIP_FLAGS, "-include", str(_PORT), *compilers.hip_libraries()]
        words += [f"-I{hipified(folder)}" for folder in program.includes]
        words += ["-x", "hip", *(str(_as_hip(source)) for source in program.sources)]
    else:
        return None
    executable = work / f"{program.name}.{compiler}"
    subprocess.run([*words, "-o", executable], check=True, capture_output=True, text=True)
    return executable


def run(executable: Path, arguments: Sequence[str], variables: dict[str, str]) -> str:
    """What a program prints. It is an error if its own check fails."""
    done = subprocess.run(
        [executable, *arguments],
        cwd=executable.parent,
        env=variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    if done.returncode:
        raise subprocess.CalledProcessError(done.returncode, done.args, stderr=done.stdout)
    return done.stdout


def count(executable: Path, arguments: Sequence[str], target: str) -> dict[str, Count]:
    """Each kernel that a run launches, by its name less the parameters, whose types HIP renames."""
    trace = executable.with_name(f"{executable.name}.{target}.jsonl")
    trace.unlink(missing_ok=True)
    run(executable, arguments, {**compilers.on_software_gpu(target), "KERMES_TRACE": str(trace)})
    totals: dict[str, int] = {}
    for launch in map(json.loads, trace.read_text().splitlines()):
        totals[launch["kernel"]] = totals.get(launch["kernel"], 0) + launch["wave_instructions"]
    kernels = _kernels(executable.read_bytes(), target)
    return {
        name: Count(total, kernels[symbol])
        for name, (symbol, total) in zip(_plain_names(totals), totals.items(), strict=True)
    }


def _kernels(executable: bytes, target: str) -> dict[str, fatbin.Kernel]:
    starts = (found.start() for found in _CODE_OBJECT.finditer(executable))
    codes = filter(None, (objectfile.as_code(executable[start:]) for start in starts))
    return {each.name: each for code in codes if code.target == target for each in code.kernels}


def _plain_names(symbols: Iterable[str]) -> list[str]:
    done = subprocess.run(["c++filt", "-p", *symbols], check=True, capture_output=True, text=True)
    return done.stdout.splitlines()
