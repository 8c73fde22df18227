"""Builds a program with each compiler, runs it on the software GPU, and counts its instructions."""

import json
import re
import subprocess
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks import compilers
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
    headers: Sequence[Path] = ()
    arguments: Sequence[str] = ()
    options: Sequence[str] = ()


class Count(NamedTuple):
    """What a kernel ran in all of its launches, and what it occupies."""

    instructions: int
    kernel: fatbin.Kernel


def hipify(files: Iterable[Path], folder: Path) -> None:
    """Translate the files that name any of CUDA's API, and link to the others."""
    folder.mkdir(parents=True, exist_ok=True)
    for file in files:
        copy = folder / _hip_name(file)
        copy.write_text(file.read_text("latin-1").replace("helper_cuda.h","helper_hip.h"),"latin-1")
        if re.search(rb"(?i)cuda|cooperative_groups", file.read_bytes()):
            compilers.hipify(copy, copy)


def _hip_name(file: Path) -> str:
    return file.with_suffix(".hip").name if file.suffix == ".cu" else file.name.replace("helper_cuda.h","helper_hip.h")


def build(
    program: Program, compiler: str, work: Path, targets: Sequence[str] = TARGETS
) -> Path | None:
    """The executable, or None if the compiler is missing. HIP's take the files in `work/hip`."""
    if compiler == OURS:
        folders = dict.fromkeys(header.parent for header in program.headers)
        words = [*compilers.kermes(*targets), *program.options, *map(str, program.sources)]
        words += [f"-I{folder}" for folder in folders]
    elif command := _HIP_COMPILERS[compiler](*targets):
        words = [*command, "-w", "-D__DRIVER_TYPES_H__", "-D__CUDA_RUNTIME_H__", "-include", str(_PORT), f"-I{work / 'hip'}"]
        words += [str(work / "hip" / _hip_name(source)) for source in program.sources]
        words += compilers.hip_libraries()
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
