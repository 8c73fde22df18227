"""The files that the compile section times. `python -m benchmarks.programs` chooses them anew.

Each pool is ordered by a digest of the seed and a file's name. The digest also gives a file to
the tuning set or to the held-out set. A set takes the first files that every compiler builds.
"""

import functools
import os
import re
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks import compilers, frame
from benchmarks.compilers import Command
from corpus import debian, ggml, samples
from corpus import frame as corpus_frame
from kermes import cache
from kermes_cli import toolkit

SEED = 11
TARGET = "gfx1100"
TUNING, HELD_OUT = "tuning", "held-out"
OWN, SAMPLES, THRUST, GGML = "own", "samples", "Thrust", "ggml"
LIST = Path(__file__).with_suffix(".txt")

_SOURCE_SUFFIXES = (".cu", ".cuh", ".h", ".hpp", ".inl")
_RENAMED = ("helper_cuda.h", "helper_hip.h")
_GGML_FLAGS = (
    "-std=c++17",
    "-DNDEBUG",
    "-DGGML_CUDA_USE_GRAPHS",
    "-use_fast_math",
    "-extended-lambda",
)
# hipify-perl leaves these guards of NVIDIA's headers, which helper_cuda.h tests.
HIP_FLAGS = ("-D__DRIVER_TYPES_H__", "-D__CUDA_RUNTIME_H__", "-include", "hip/hip_runtime.h")


class Pool(NamedTuple):
    """Files of one kind, and how many the tuning set and the held-out set take."""

    kind: str
    patterns: tuple[str, ...]
    counts: tuple[int, int]
    limit: int = 40
    """Seconds of CPU time. A file that costs NVIDIA's nvcc more would not fit the section."""


_INSTANCES = "ggml-cuda/template-instances"
_ATTENTION = tuple(
    f"{_INSTANCES}/fattn-vec-instance-{form}-{form}.cu"
    for form in ("f16", "bf16", "q4_0", "q8_0", "f8_e4m3")  # those of the default build
)
POOLS = (
    Pool(SAMPLES, ("Samples/*/*/*.cu",), (20, 10)),
    Pool(THRUST, ("*.cu",), (3, 3)),
    Pool(GGML, ("ggml-cuda/*.cu",), (3, 3)),
    Pool(GGML, _ATTENTION, (1, 1)),
    Pool(GGML, (f"{_INSTANCES}/mm[fq]-*.cu",), (1, 1), limit=120),
)


@functools.cache
def tree(kind: str) -> Path:
    """The sources of one kind, fetched on first use."""
    if kind == OWN:
        return Path(__file__).parent
    if kind == GGML:
        return ggml.unpacked() / "ggml" / "src"
    if not (mirror := debian.machine_mirror()):
        raise FileNotFoundError("fetching Debian's examples needs apt and a Debian mirror")
    if kind == SAMPLES:
        return samples.fetched(mirror)
    package = debian.unpacked("libthrust-dev", mirror, corpus_frame.folder(), "main")
    return package / "usr" / "share" / "doc" / "libthrust-dev" / "examples"


def hipified(folder: Path, *more_suffixes: str) -> Path:
    """A copy of a folder's sources, through hipify-perl."""
    files = sorted(folder.rglob("*"))
    texts = {
        # hipify-perl would drop the samples' helper_cuda.h, which they need.
        str(file.relative_to(folder)).replace(*_RENAMED): file.read_text("latin-1")
        for file in files
        if file.suffix in (*_SOURCE_SUFFIXES, *more_suffixes) and "UtilNPP" not in file.parts
    }

    def translate(copy: Path) -> None:
        for name, text in texts.items():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            (copy / name).write_text(text.replace(*_RENAMED), "latin-1")
            compilers.hipify(copy / name, copy / name)

    key = cache.digest(*texts, *texts.values())
    return cache.made_once(frame.folder("hipified", f"{folder.name}-{key}"), translate)


def _cublas_headers() -> Path:
    """kermes's, for an installation of NVIDIA's compiler that lacks its own."""

    def copy(folder: Path) -> None:
        (folder / "kermes").mkdir(parents=True)
        for header in (include := toolkit.ensure() / "include").rglob("cublas*.h"):
            # CUDA 13 declares these types in a header of the runtime.
            text = re.sub(r"\b(cudaEmulation|CUDA_EMULATION)", r"own_\1", header.read_text())
            (folder / header.relative_to(include)).write_text(text)

    return cache.made_once(frame.folder("cublas", toolkit.location().name), copy)


class Program(NamedTuple):
    """A file to compile."""

    kind: str
    name: str
    """Its path in the tree of its kind."""
    defines: tuple[str, ...] = ()

    @property
    def source(self) -> Path:
        """The file."""
        return tree(self.kind) / self.name

    @property
    def title(self) -> str:
        """A short name."""
        return Path(self.name).parent.name if self.kind == SAMPLES else Path(self.name).stem

    def _as_cuda(self) -> Command:
        root, flags = tree(self.kind), []
        if self.kind == SAMPLES:
            flags = [f"-I{root / 'Common'}"]
        elif self.kind == GGML:
            flags = [*_GGML_FLAGS, f"-I{root}", f"-I{root.parent / 'include'}"]
        return [*flags, *self.defines, str(self.source)]

    def _as_hip(self) -> Command:
        flags = [f"-I{hipified(tree(SAMPLES) / 'Common')}"] if self.kind == SAMPLES else []
        source = hipified(self.source.parent) / self.source.name
        return [*HIP_FLAGS, *flags, *self.defines, "-x", "hip", str(source)]

    def command(self, compiler: str, targets: Sequence[str]) -> Command | None:
        """All but `-c` and the output. None if the compiler is missing, or not compared on it."""
        if compiler == "kermes":
            return compilers.kermes(*targets) + self._as_cuda()
        if compiler == "nvcc":
            if (nvcc := compilers.nvcc()) and self.kind == GGML:
                nvcc += ["-Xcompiler", f"-idirafter{_cublas_headers()}"]
            return nvcc and nvcc + self._as_cuda()
        if self.kind in (THRUST, GGML):
            return None
        start = (compilers.hipcc if compiler == "hipcc" else compilers.control)(*targets)
        return start and start + self._as_hip()


def listed(kind: str, group: str) -> list[Program]:
    """The chosen files of one kind, in the tuning set or the held-out set."""
    rows = (line.split() for line in LIST.read_text().splitlines() if not line.startswith("#"))
    return [Program(kind, row[2]) for row in rows if row[:2] == [kind, group]]


def candidates(pool: Pool) -> list[Program]:
    """A sample is its largest file. Those that use Thrust are not in the pool of samples."""
    root = tree(pool.kind)
    files = sorted(file for pattern in pool.patterns for file in root.glob(pattern))
    if pool.kind == SAMPLES:
        largest = {file.parent: file for file in sorted(files, key=os.path.getsize)}
        files = [file for file in largest.values() if b"<thrust/" not in file.read_bytes()]
    elif pool.kind == THRUST:
        files = [file for file in files if b"device_vector" in file.read_bytes()]
    return [Program(pool.kind, str(file.relative_to(root))) for file in files]


def in_order(programs: list[Program], group: str) -> list[Program]:
    """The share of one set, in the order in which it is tried. A third is held out."""
    keys = {program: int(cache.digest(str(SEED), program.name), 16) for program in programs}
    share = [program for program in programs if (keys[program] % 3 == 0) == (group == HELD_OUT)]
    return sorted(share, key=keys.__getitem__)


def _obstacle(program: Program, pool: Pool, work: Path) -> str | None:
    """Why a file cannot be compared. kermes is asked last, so that it causes no other's excuse."""
    rivals = ["hipcc", "nvcc"] if program.kind == SAMPLES else ["nvcc"]
    for name in (*rivals, "kermes"):
        if not (command := program.command(name, [TARGET])):
            raise SystemExit(f"choosing the files needs {name}")
        limit = pool.limit if name == "nvcc" else 600
        done = corpus_frame.run([*command, "-c", "-o", "out.o"], work, os.environ, limit)
        frame.note(f"{program.title}: {name}, {done.seconds} s")
        if done.timed_out or done.seconds > limit:
            return f"{name}: takes over {limit} s"
        if done.status:
            error = re.search(r"error\b[^:\n]*: *(.*)", done.output)
            return f"{name}: {re.sub(r'/[^ ]*/', '', error[1])[:90] if error else 'failed'}"
    return None


def _choose(pool: Pool, group: str, count: int, work: Path) -> Iterator[str]:
    for program in in_order(candidates(pool), group):
        if not count:
            return
        if obstacle := _obstacle(program, pool, work):
            yield f"{pool.kind} left-out {program.name} {obstacle}"
        else:
            count -= 1
            yield f"{pool.kind} {group} {program.name}"


def main() -> None:
    """Rewrite the list."""
    lines = ["# Written by `python -m benchmarks.programs`. Kind, set, file; and why if left out."]
    with tempfile.TemporaryDirectory(prefix="kermes-") as work:
        for index, group in enumerate((TUNING, HELD_OUT)):
            for pool in POOLS:
                for line in _choose(pool, group, pool.counts[index], Path(work)):
                    print(line, flush=True)
                    lines.append(line)
    with cache.written_aside(LIST) as draft:
        draft.write_text("\n".join([*lines, ""]))


if __name__ == "__main__":
    main()
