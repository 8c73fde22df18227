"""Reads samples.txt, which says how each of NVIDIA's samples is run and judged."""

import re
import shlex
from pathlib import Path
from typing import NamedTuple

from corpus import frame
from corpus.results import FAILED, PASSED, SKIPPED, TIMED_OUT, Case, Result

CORE = "core"
UNCHECKED, NOT_BUILT, NOT_RUN = "ran, unchecked", "did not build", "not run"
GOOD = (PASSED, UNCHECKED)
_WITHOUT_ROCM = (CORE, "NVRTC")
_LIST = Path(__file__).with_name("samples.txt")
_EXIT_WAIVED = 2
_WAIVES = re.compile(r"(?i)\bwaiv(ed|ing)\b")
# A check such as `if (error > worst) worst = error` passes a NaN.
_NOT_A_NUMBER = r"(?i)\bnan\b"


class Sample(NamedTuple):
    """A row of samples.txt, whose head explains the fields."""

    name: str
    needs: str
    check: str
    wrong: str = ""
    args: str = ""
    defines: str = ""
    gpus: str = "1"
    limit: str = "60"
    program: str = ""
    cause: str = ""

    @property
    def targets(self) -> tuple[str, ...]:
        """Where it runs."""
        return ("gfx1100", "gfx942") if self.needs == CORE else ("gfx1100",)

    @property
    def uses_rocm(self) -> bool:
        """Whether it runs on Debian's ROCm libraries."""
        return self.needs not in _WITHOUT_ROCM

    @property
    def settings(self) -> str:
        """All that differs from a plain build and run."""
        return " ".join(filter(None, [self.defines, self.args]))

    @property
    def bad_signs(self) -> list[str]:
        """The patterns that keep a run from passing, wherever it prints them."""
        return list(filter(None, [self.wrong, _NOT_A_NUMBER, _WAIVES.pattern]))

    def case(self, target: str) -> Case:
        """Its name in the record. A run with other settings is another case."""
        device = target if self.gpus == "1" else f"{target}:{self.gpus}"
        return Case(self.name, device, self.settings)

    def verdict(self, result: Result | None) -> str:
        """Judge a run by the sample's own words, given `ending`'s result."""
        if not result or result.verdict != PASSED:
            return result.verdict if result else NOT_RUN
        if any(re.search(sign, result.output) for sign in self.bad_signs):
            return FAILED
        if self.check == "none":
            return UNCHECKED
        return PASSED if self.check == "status" or re.search(self.check, result.output) else FAILED


def ending(outcome: frame.Outcome) -> Result:
    """What a run's end says, whichever sample it was. `PASSED` only means a clean end."""
    if outcome.timed_out:
        verdict = TIMED_OUT
    elif frame.ERROR_REPORT.search(outcome.output):
        verdict = FAILED
    elif outcome.status == _EXIT_WAIVED or _WAIVES.search(outcome.output):
        verdict = SKIPPED
    else:
        verdict = FAILED if outcome.status else PASSED
    return Result(verdict, outcome.seconds, output=f"{outcome.output}\n(status {outcome.status})")


def _checked(sample: Sample) -> Sample:
    re.compile(sample.check)
    re.compile(sample.wrong)
    if min(int(sample.gpus), int(sample.limit)) < 1:
        raise ValueError("gpus and limit must be positive")
    return sample


def read(path: Path = _LIST) -> list[Sample]:
    """The samples, in the file's order."""
    samples, needs = [], CORE
    for number, line in enumerate(path.read_text().splitlines(), 1):
        try:
            name, *words = shlex.split(line, comments=True) or [""]
            if name.startswith("["):
                needs = name.strip("[]")
            elif name:
                fields = dict(word.split("=", 1) for word in words)
                samples.append(_checked(Sample(name, needs, **fields)))
        except (TypeError, ValueError, re.error) as error:
            raise SystemExit(f"{path}:{number}: bad row: {error}") from None
    return samples
