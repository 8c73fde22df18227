"""Builds llama-cpp-python with pip, runs a sample of ggml's test-backend-ops and a small model."""

import argparse
import hashlib
import json
import math
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from corpus import frame, gtest
from corpus.results import FAILED, PASSED, SKIPPED, TIMED_OUT, Case, Progress, Record, Result
from kermes import cache
from kermes_cli import environment

RELEASE = "llama-cpp-python==0.3.38"
TARGETS = ("gfx1100", "gfx942")
FORMS = ("F16", "Q8_0", "Q4_K_M")
SEED, PERCENT = 1, 1.0
MOST_BYTES, MOST_PRODUCTS = 32 << 20, 1 << 28
CASE_LIMIT, MODEL_LIMIT = 120, 900
"""Seconds of CPU time, without the compiling of kernels."""

_FOLDER = frame.folder(RELEASE.replace("==", "-"))
_SOURCE = _FOLDER / "source"
_LLAMA = _SOURCE / "vendor" / "llama.cpp"
_PYTHON = _FOLDER / "venv" / "bin" / "python"
_TOOLS = ("cmake", "ninja", "scikit-build-core", "huggingface_hub", "pyyaml", "requests", "tqdm")
_DEPENDENCIES = ("diskcache", "jinja2", "numpy", "typing-extensions")
_FLOAT_WEIGHTS = re.compile(r"\(type(_a)?=b?f\d")


class Test(NamedTuple):
    """A case of test-backend-ops that the CUDA back end supports."""

    number: int
    size: int
    products: int
    name: str

    @property
    def operation(self) -> str:
        """As ggml names it."""
        return self.name.partition("(")[0]

    @property
    def family(self) -> str:
        """Its row of the table."""
        if self.operation.startswith("MUL_MAT"):
            return (
                f"Matrix products, {'float' if _FLOAT_WEIGHTS.search(self.name) else 'quantised'}"
            )
        return "Flash attention" if self.operation == "FLASH_ATTN_EXT" else "Other operations"

    @property
    def fits(self) -> bool:
        """Whether it is small enough for the software GPU."""
        return self.size <= MOST_BYTES and self.products <= MOST_PRODUCTS

    def on(self, target: str) -> Case:
        """Its key in the record."""
        return Case("test-backend-ops", target, f"{self.number} {self.name}")


def sample(tests: Sequence[Test], percent: float, seed: int) -> list[Test]:
    """That share of each operation's cases, rounded up. A larger share includes a smaller one."""
    groups = defaultdict(list)
    for test in tests:
        groups[test.operation].append(test)
    chosen = []
    for group in groups.values():
        group.sort(key=lambda test: hashlib.sha256(f"{seed} {test.number}".encode()).digest())
        chosen += group[: math.ceil(len(group) * percent / 100)]
    return sorted(chosen)


def _pip(*arguments: str | Path, variables: dict[str, str] | None = None) -> None:
    subprocess.run([_PYTHON, "-m", "pip", *arguments], env=variables, check=True)


def _unpack(folder: Path) -> None:
    subprocess.run([sys.executable, "-m", "venv", _FOLDER / "venv"], check=True)
    _pip("install", "-q", *_TOOLS, *_DEPENDENCIES)
    with tempfile.TemporaryDirectory() as downloads:
        _pip("download", "-q", "--no-deps", "--no-build-isolation", "--dest", downloads, RELEASE)
        (archive,) = Path(downloads).iterdir()
        folder.mkdir()
        subprocess.run(["tar", "-xf", archive, "-C", folder, "--strip-components=1"], check=True)


def unpacked() -> Path:
    """The folder of llama.cpp's sources, fetched on first use."""
    cache.made_once(_SOURCE, _unpack)
    return _LLAMA


class Build:
    """The package, built for `arch`, and test-backend-ops on its libraries."""

    def __init__(self, arch: str) -> None:
        self._arch = arch
        self._variables = {**os.environ, **environment.settings(arch.split(","))}
        unpacked()
        self._site = cache.made_once(_FOLDER / f"site-{arch}", self._install)
        self._program = cache.made_once(_FOLDER / "cases", self._compile_cases)

    def _install(self, site: Path) -> None:
        # A build folder that is kept lets a stopped build go on.
        options = ["--no-deps", "--no-build-isolation", f"-Cbuild-dir={_FOLDER}/build-{self._arch}"]
        settings = f"-DGGML_CUDA=on {os.environ.get('CMAKE_ARGS', '')}"
        variables = self._variables | {"CMAKE_ARGS": settings}
        _pip("install", *options, "--target", site, _SOURCE, variables=variables)

    def _compile_cases(self, program: Path) -> None:
        source = Path(__file__).with_name("ggml_cases.cpp")
        folders = [f"-I{_LLAMA / 'tests'}", f"-I{_LLAMA / 'ggml' / 'include'}"]
        linking = [f"-L{self._libraries}", "-lggml", "-lggml-base", "-pthread"]
        command = ["g++", "-std=c++17", "-O1", *folders, str(source), *linking, "-o", str(program)]
        subprocess.run(command, env=self._on("hardware"), check=True)

    @property
    def _libraries(self) -> Path:
        return self._site / "llama_cpp" / "lib"

    def _on(self, device: str) -> dict[str, str]:
        return self._variables | {
            "KERMES_DEVICE": device,
            "LD_LIBRARY_PATH": f"{self._libraries}:{self._variables['LD_LIBRARY_PATH']}",
            "PYTHONPATH": f"{self._site}:{_LLAMA / 'gguf-py'}",
            "GGML_NO_BACKTRACE": "1",
        }

    def program(self, target: str) -> gtest.Program:
        """test-backend-ops."""
        return gtest.Program([self._program], self._on(f"sim:{target}"))

    def list_tests(self, listing: Path) -> None:
        """Write a line for each supported case."""
        command, variables = self.program(TARGETS[0])
        with listing.open("w") as output:
            subprocess.run(command, env=variables, stdout=output, check=True)

    def _model_script(self, target: str | None, *arguments: str, trace: str = "") -> frame.Outcome:
        """Run `ggml_model.py`. With no target, ggml finds no GPU."""
        script = Path(__file__).with_name("ggml_model.py")
        variables = self._on(f"sim:{target or TARGETS[0]}")
        variables |= {"KERMES_TRACE": trace} if target else {"CUDA_VISIBLE_DEVICES": ""}
        return frame.run([str(_PYTHON), str(script), *arguments], _FOLDER, variables, MODEL_LIMIT)

    def _make_models(self, folder: Path) -> None:
        if (made := self._model_script(None, "make", str(folder))).status:
            raise SystemExit(made.output)

    def compare_tokens(self, target: str, form: str) -> Result:
        """Generate on the CPU back end, and then with every layer on the GPU."""
        model = str(cache.made_once(_FOLDER / "models", self._make_models) / f"{form}.gguf")
        on_cpu = self._model_script(None, "generate", model, "0")
        with tempfile.NamedTemporaryFile() as trace:
            on_gpu = self._model_script(target, "generate", model, "-1", trace=trace.name)
            launches = trace.read().count(b'"kernel"')
        expected, found = _tokens(on_cpu), _tokens(on_gpu)
        agree = expected and found == expected and launches
        verdict = PASSED if agree else TIMED_OUT if on_gpu.timed_out else FAILED
        return Result(verdict, on_gpu.seconds, launches, on_cpu.output + on_gpu.output)


def _tokens(outcome: frame.Outcome) -> list[int]:
    lines = [line for line in outcome.output.splitlines() if line.startswith('{"tokens"')]
    is_sound = lines and not outcome.status and not frame.ERROR_REPORT.search(outcome.output)
    return list(json.loads(lines[0])["tokens"]) if is_sound else []


def _read_tests(listing: Path) -> list[Test]:
    rows = (line.split(" ", 3) for line in listing.read_text().splitlines())
    return [Test(int(number), int(size), int(work), name) for number, size, work, name in rows]


def _pending(record: Record, cases: list[Case], given: argparse.Namespace) -> list[Case]:
    return cases if given.fresh else record.pending(cases, (FAILED, TIMED_OUT) * given.again)


def _run(build: Build, chosen: list[Test], given: argparse.Namespace, record: Record) -> None:
    for target in given.target or TARGETS:
        wanted = [t for t in chosen if not given.operations or t.operation in given.operations]
        cases = _pending(record, [test.on(target) for test in wanted], given)
        forms = FORMS if "model" in given.operations or not given.operations else ()
        models = _pending(record, [Case("model", target, form) for form in forms], given)
        progress = Progress(len(cases) + len(models))
        by_number = {case.name.split()[0]: case for case in cases}
        for number, result in gtest.run(build.program(target), list(by_number), CASE_LIMIT):
            record.add(by_number[number], result)
            progress.advance(by_number[number], result)
        for case in models:
            record.add(case, build.compare_tokens(target, case.name))
            progress.advance(case, record.results[case])


def _operations_table(tests: list[Test], chosen: list[Test], record: Record) -> str:
    rows = []
    for family in [*sorted({test.family for test in tests}), "All"]:
        own, sampled = ([t for t in ts if family in (t.family, "All")] for ts in (tests, chosen))
        row: list[object] = [family, len(own), sum(test.fits for test in own), len(sampled)]
        for target in TARGETS:
            results = (record.results.get(test.on(target), Result("not run")) for test in sampled)
            counts = Counter(result.verdict for result in results)
            row.append(", ".join(f"{count} {verdict}" for verdict, count in counts.most_common()))
        rows.append(row)
    return frame.markdown(["Cases", "Supported", "Within the cap", "Sampled", *TARGETS], rows)


def _model_table(record: Record) -> str:
    def cell(case: Case) -> str:
        result = record.results.get(case, Result("not run"))
        return (
            f"same, in {result.launches:,} launches" if result.verdict == PASSED else result.verdict
        )

    rows = [[form, *(cell(Case("model", target, form)) for target in TARGETS)] for form in FORMS]
    return frame.markdown(["Weights", *TARGETS], rows)


def main(arguments: Sequence[str]) -> int:
    """The status is 1 if a case did not pass. A run of the stated sample writes the tables."""
    parser = frame.parser("ggml", __doc__)
    parser.add_argument("operations", nargs="*", help="only these, such as MUL_MAT, or `model`")
    parser.add_argument("--target", action="append", choices=TARGETS, help="only this GPU")
    parser.add_argument("--arch", default=TARGETS[0], help="what to build for (%(default)s)")
    parser.add_argument("--percent", type=float, default=PERCENT, help="of each operation's cases")
    parser.add_argument("--seed", type=int, default=SEED, help="of the sample")
    given = parser.parse_args(arguments)
    if not 0 < given.percent <= 100:
        parser.error("--percent must be above 0, and at most 100")
    listing = _FOLDER / "cases.txt"
    if given.table and not listing.exists():
        parser.error("nothing has run yet")
    record = frame.record(f"ggml-{given.arch}")
    build = None if given.table else Build(given.arch)
    tests = _read_tests(cache.made_once(listing, build.list_tests) if build else listing)
    if unknown := set(given.operations) - {"model", *(test.operation for test in tests)}:
        parser.error(f"no such operation: {', '.join(sorted(unknown))}")
    chosen = sample([test for test in tests if test.fits], given.percent, given.seed)
    if build:
        _run(build, chosen, given, record)
    tables = {"ggml": _operations_table(tests, chosen, record), "ggml model": _model_table(record)}
    is_stated = (given.arch, given.percent, given.seed) == (TARGETS[0], PERCENT, SEED)
    for name, table in tables.items():
        print(table, end="\n\n")
        if is_stated and not (given.operations or given.target):
            frame.write_table(name, table)
    cases = [test.on(target) for test in chosen for target in TARGETS]
    cases += [Case("model", target, form) for form in FORMS for target in TARGETS]
    verdicts = {record.results[case].verdict for case in cases if case in record.results}
    return 0 if verdicts <= {PASSED, SKIPPED} else 1
