"""Make rules that list the files behind an object."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from kermes import cache
from nvcc_compat.job import Job
from nvcc_compat.options import Phase

_LINE_MARKER = re.compile(rb'^# \d+ (".*").*\n', re.MULTILINE)


def request(listing: Path, *, system: bool = True) -> list[str]:
    """Arguments that have gcc or clang write the included files to `listing`."""
    return ["-MD" if system else "-MMD", "-MT", "x", "-MF", str(listing)]


def read(listing: Path) -> list[str]:
    """The paths in a rule that `request` asked for."""
    text = os.fsdecode(listing.read_bytes()).replace("\\\n", " ").partition(":")[2]
    words = re.findall(r"(?:\\[ #]|\S)+", text, re.ASCII)
    return [re.sub(r"\\([ #])", r"\1", word).replace("$$", "$") for word in words]


def extend(listing: Path, paths: Iterable[str]) -> None:
    """Add to such a rule."""
    with listing.open("ab") as file:
        file.write(os.fsencode(" ".join(map(_escaped, paths))))


def _escaped(path: str) -> str:
    return re.sub(r"([ #])", r"\\\1", path).replace("$", "$$")


def rule(job: Job, source: str, target: str, listings: Iterable[Path]) -> bytes:
    """One rule for all that the listings name. The source comes first."""
    if job.options.dry_run:
        return b""
    # Neither the files nor their order may show what was precompiled.
    ours = f"{cache.cache_folder()}/preludes/"
    listed = {path for listing in listings for path in read(listing) if not path.startswith(ours)}
    files = [source, *sorted(listed)]
    paths = list(dict.fromkeys(_escaped(path.removeprefix("./")) for path in files))
    text = (
        f"{job.options.dependency_target or _escaped(target)} : " + " \\\n    ".join(paths) + "\n"
    )
    if job.options.phony_dependencies:
        text += "".join(f"\n{path}:\n" for path in paths[1:])
    return os.fsencode(text)


def wanted(job: Job) -> bool:
    """Whether this run writes a rule."""
    return job.options.write_dependencies or job.options.phase == Phase.DEPENDENCIES


def write_beside(job: Job, source: str, output: str, listings: Iterable[Path]) -> None:
    """Write the rule for an output, under -MD or -MMD."""
    if job.options.write_dependencies:
        path = job.options.dependency_file or Path(output).with_suffix(".d")
        folder = job.options.output_folder if job.options.output else ""
        job.publish(rule(job, source, f"{folder}/{output}" if folder else output, listings), path)


def mark_host_side(device_text: Path, host_text: Path) -> None:
    """End -E's text with line markers for the host side's own headers and for a digest of it.

    ccache goes by that text alone, and would otherwise miss a change that only host code sees.
    """
    device, host = device_text.read_bytes(), host_text.read_bytes()
    if named := set(_LINE_MARKER.findall(device)):
        digest = f'"<host side {cache.digest(_LINE_MARKER.sub(b"", host))}>"'.encode()
        files = [*sorted(set(_LINE_MARKER.findall(host)) - named), digest]
        device_text.write_bytes(device + b"".join(b"# 1 %s\n" % file for file in files))
