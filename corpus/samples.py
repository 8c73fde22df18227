"""Builds NVIDIA's CUDA samples by their own Makefiles, and runs them on the software GPU."""

import argparse
import os
import re
import shlex
import shutil
import subprocess
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from corpus import debian, frame, rocm, sample_list
from corpus.results import FAILED, PASSED, SKIPPED, TIMED_OUT, Progress, Record, Result
from corpus.sample_list import CORE, GOOD, NOT_BUILT, NOT_RUN, UNCHECKED, Sample
from kermes import cache
from kermes_cli import environment, toolkit

_TREE = Path("usr", "share", "doc", "nvidia-cuda-toolkit", "examples")
_BUILT_BY = "built-by"
"""A file beside a finished build, which names the toolkit."""
_SHOWN = {SKIPPED: "waived itself"}


def fetched(mirror: str) -> Path:
    """The folder that holds Debian's `Samples` and `Common`."""
    return debian.unpacked("nvidia-cuda-samples", mirror, frame.folder()) / _TREE


def unpacked(parser: argparse.ArgumentParser, mirror: str | None) -> Path:
    """The same, from the mirror that a command was given."""
    return fetched(debian.chosen_mirror(parser, mirror))


def copy(original: Path, tree: Path, work: Path) -> Path:
    """Copy a sample's folder into `work`, where its relative paths still hold."""
    (work / "Common").symlink_to(tree / "Common")
    return shutil.copytree(original, work / original.relative_to(tree))


def make(folder: Path, targets: Sequence[str], *words: str) -> subprocess.CompletedProcess[str]:
    """Run a sample's Makefile."""
    variables = {**os.environ, **environment.settings(targets)}
    return subprocess.run(
        ["make", *words], cwd=folder, env=variables, capture_output=True, errors="replace"
    )


def _build(sample: Sample, tree: Path, keep: bool) -> Path | str:
    """The program, or the log of a failed build. `keep` accepts an earlier toolkit's build."""
    (original,) = tree.glob(f"Samples/*/{sample.name}")
    work = frame.folder("samples", "".join([sample.name, *sample.defines.split()]))
    program = work / original.relative_to(tree) / (sample.program or sample.name)
    stamp, current = work / _BUILT_BY, toolkit.location().name
    with cache.locked(work):
        if not (stamp.exists() and (keep or stamp.read_text() == current)):
            shutil.rmtree(work, ignore_errors=True)
            work.mkdir()
            folder = copy(original, tree, work)
            done = make(folder, sample.targets, f"EXTRA_NVCCFLAGS={sample.defines}")
            # A Makefile that waives its sample succeeds.
            if done.returncode or not program.exists():
                return done.stdout + done.stderr
            stamp.write_text(current)
    return program


def _run(sample: Sample, program: Path, target: str, root: Path | None, limit: int) -> Result:
    variables = {**os.environ, **environment.settings([target])}
    command = [str(program), *shlex.split(sample.args)]
    if root and sample.uses_rocm:
        path = variables["PATH"]
        variables |= rocm.settings(root, target) | {"PATH": path}
        command = [*rocm.loader(root, toolkit.location() / "lib64"), *command]
    variables["KERMES_DEVICE"] = f"sim:{target}:{sample.gpus}"
    outcome = frame.run(command, program.parent, variables, limit, sample.bad_signs)
    return sample_list.ending(outcome)


def _cause(sample: Sample, results: Sequence[Result]) -> str:
    """The row's own explanation, or else the first error that the sample printed."""
    errors = (re.search(r"(?im)^.*\b(error|waiv\w+)\b.*", result.output) for result in results)
    line = next((re.sub(r"/\S*/", "", found[0]).strip() for found in errors if found), "")
    return sample.cause or (f"`{line[:160].replace('`', '')}`" if line else "")


def _tables(samples: Sequence[Sample], record: Record) -> dict[str, str]:
    counts: dict[tuple[str, str], Counter[str]] = {}
    rows: dict[bool, list[list[str]]] = {True: [], False: []}
    for sample in samples:
        cells, bad = [], []
        for target in sample.targets:
            result = record.results.get(sample.case(target))
            verdict = sample.verdict(result)
            group = "Core" if sample.needs == CORE else "Library"
            counts.setdefault((group, target), Counter())[verdict] += 1
            is_long = result and (result.seconds >= 10 or verdict == TIMED_OUT)
            took = f" ({result.seconds:.0f} s)" if result and is_long else ""
            cells.append(_SHOWN.get(verdict, verdict) + took)
            bad += [result] if result and verdict not in GOOD else []
        settings = [f"`{sample.settings}`"] if sample.settings else []
        settings += [f"{sample.gpus} GPUs"] if sample.gpus != "1" else []
        library = [] if sample.needs == CORE else [sample.needs]
        cause = _cause(sample, bad) if bad else ""
        rows[not library].append([sample.name, *library, ", ".join(settings), *cells, cause])
    verdicts = (PASSED, UNCHECKED, FAILED, TIMED_OUT, SKIPPED, NOT_BUILT, NOT_RUN)
    titles = [_SHOWN.get(verdict, verdict).capitalize() for verdict in verdicts]
    totals = [[*key, c.total(), *(c[verdict] for verdict in verdicts)] for key, c in counts.items()]
    return {
        "samples": frame.markdown(["Samples", "Target", "In all", *titles], totals),
        "core samples": frame.markdown(
            ["Sample", "Settings", "gfx1100", "gfx942", "Cause"], rows[True]
        ),
        "library samples": frame.markdown(
            ["Sample", "Library", "Settings", "gfx1100", "Cause"], rows[False]
        ),
    }


def _parser() -> argparse.ArgumentParser:
    parser = frame.parser("samples", __doc__)
    option = parser.add_argument
    option("names", nargs="*", help="samples, or groups such as core or cuFFT; the default is all")
    option("--target", choices=("gfx1100", "gfx942"), help="only this target")
    option("--limit", type=int, metavar="SECONDS", help="CPU time, in place of each sample's own")
    option("--jobs", type=int, default=1, help="how many samples to work on at once")
    option("--keep-builds", action="store_true", help="use what an earlier kermes built")
    option("--show", action="store_true", help="print each sample's output")
    rocm.add_root_options(parser)
    return parser


def _work(parser: argparse.ArgumentParser, given: argparse.Namespace, record: Record) -> bool:
    """Run what is chosen and has no result yet. True if all that is chosen is good."""
    samples = sample_list.read()
    if unknown := set(given.names) - {word for s in samples for word in (s.name, s.needs)}:
        parser.error(f"no such sample: {', '.join(sorted(unknown))}")
    chosen = [
        (sample, target)
        for sample in samples
        for target in sample.targets
        if given.target in (None, target)
        if not given.names or {sample.name, sample.needs} & set(given.names)
    ]

    def verdict(sample: Sample, target: str) -> str:
        return sample.verdict(record.results.get(sample.case(target)))

    pending: dict[Sample, list[str]] = {}
    for sample, target in chosen:
        last = verdict(sample, target)
        if given.fresh or last == NOT_RUN or (given.again and last not in GOOD):
            pending.setdefault(sample, []).append(target)
    if pending:
        tree = unpacked(parser, given.mirror)
        root = rocm.ensure_root(parser, given) if any(s.uses_rocm for s in pending) else None
        toolkit.ensure()
        progress = Progress(sum(map(len, pending.values())))

        def attempt(sample: Sample) -> None:
            built = _build(sample, tree, given.keep_builds)
            for target in pending[sample]:
                if isinstance(built, str):
                    result = Result(NOT_BUILT, output=built)
                else:
                    result = _run(sample, built, target, root, given.limit or int(sample.limit))
                record.add(sample.case(target), result)
                progress.advance(sample.case(target), Result(verdict(sample, target)))

        with ThreadPoolExecutor(max(given.jobs, 1)) as pool:
            list((pool.map if given.jobs > 1 else map)(attempt, pending))
    for sample, target in chosen if given.show else ():
        result = record.results[sample.case(target)]
        print(f"== {sample.name} on {target}: {verdict(sample, target)}, {result.seconds} s")
        print(result.output)
    return all(verdict(*each) in GOOD for each in chosen)


def main(arguments: Sequence[str]) -> int:
    """The status is 1 if a sample did not pass. A run of all samples writes the tables."""
    parser = _parser()
    given = parser.parse_args(arguments)
    if given.limit is not None and given.limit < 1:
        parser.error("--limit must be positive")
    record = frame.record("samples")
    good = given.table or _work(parser, given, record)
    tables = _tables(sample_list.read(), record)
    for name, table in tables.items() if given.table or not given.names else ():
        frame.write_table(name, table)
    print(tables["samples"])
    return 0 if good else 1
