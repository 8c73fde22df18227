"""`kermes doctor`: what was found, and what to fix."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from kermes import VERSION, cache, hardware, native
from kermes.diagnostics import KermesError
from kermes.targets import TARGETS
from kermes_cli import toolkit

Finding = tuple[str, str, str]
"""A verdict (ok, note or FIX), a subject, and what there is to say."""

_PROBE = Path(__file__).with_name("probe.cu")
_DRIVER = Path("/dev/kfd")


def main() -> int:
    """Print the findings. The status is 1 if something needs fixing."""
    healthy = True
    for verdict, subject, text in _findings():
        healthy &= verdict != "FIX"
        print(f"{verdict:5}{subject:14}{text}".replace("\n", "\n" + " " * 19), flush=True)
    return 0 if healthy else 1


def _findings() -> Iterator[Finding]:
    yield "ok", "kermes", f"{VERSION}, on Python {sys.version.split()[0]}, home {cache.home()}"
    yield _gpus()
    try:
        yield (
            "ok",
            "host compiler",
            native.run([native.host_compiler(), "--version"]).decode().splitlines()[0],
        )
        folder = toolkit.ensure()
    except (KermesError, OSError) as failure:
        yield "FIX", "set-up", str(failure)
        return
    yield "ok", "toolkit", str(folder)
    found = shutil.which("nvcc")
    if found and Path(found).resolve() == (folder / "bin" / "nvcc").resolve():
        yield "ok", "nvcc", "kermes's is first on PATH"
    else:
        other = f"PATH has {found}" if found else "PATH has none"
        yield "note", "nvcc", f'{other}; for kermes\'s, run: eval "$(kermes env)"'
    yield _trial(folder)


def _gpus() -> Finding:
    names = hardware.gpus()
    if not names:
        return "note", "AMD GPUs", "the amdgpu driver lists none, so the software GPU is used"
    if unknown := set(names) - set(TARGETS):
        return "FIX", "AMD GPUs", f"kermes cannot compile for {', '.join(sorted(unknown))}"
    if not os.access(_DRIVER, os.R_OK | os.W_OK):
        remedy = "join the group that owns it" if _DRIVER.exists() else "pass it to the container"
        return "FIX", "AMD GPUs", f"{', '.join(names)}, but {_DRIVER} cannot be opened: {remedy}"
    return "ok", "AMD GPUs", ", ".join(names)


def _trial(folder: Path) -> Finding:
    with tempfile.TemporaryDirectory(prefix="kermes-") as scratch:
        command = [f"{folder}/bin/nvcc", "-run", str(_PROBE), "-o", f"{scratch}/probe"]
        done = subprocess.run(command, capture_output=True, errors="replace")
    if done.returncode:
        return "FIX", "test kernel", (done.stdout + done.stderr).strip()
    return "ok", "test kernel", done.stdout.strip()
