"""A copy of the test project, in a shell that has run `kermes env`."""

import os
import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest

from tests import harness

KERMES = shlex.join([sys.executable, str(harness.ROOT / "kermes_cli")])
TOOLS = Path(sys.executable).parent
NVIDIA = Path(os.environ.get("NVIDIA_CUDA_HOME", "/usr/local/cuda"))
TARGET = harness.SIMULATED[0]


class Shell:
    def __init__(self, folder, **variables):
        self.folder = folder / "project"
        shutil.copytree(Path(__file__).with_name("project"), self.folder)
        start = {"PATH": f"{TOOLS}:{os.environ['PATH']}", "KERMES_DEVICE": f"sim:{TARGET}"}
        start["CCACHE_DIR"] = folder / "ccache"  # Meson uses ccache unasked
        script = f'eval "$({KERMES} env --arch {TARGET})" && env -0'
        listing = harness.run("sh", "-c", script, env={**start, **variables}, check=True).stdout
        self.variables = dict(entry.split("=", 1) for entry in listing.split("\0")[:-1])

    def need(self, *tools):
        for tool in tools:
            if not shutil.which(tool, path=self.variables["PATH"]):
                pytest.skip(f"{tool} is not installed")

    def run(self, script, check=True):
        return harness.run("sh", "-ec", script, env=self.variables, cwd=self.folder, check=check)

    def define(self, header, macro, value):
        (self.folder / "src" / header).write_text(f"#define {macro} {value}\n")

    def assert_prints(self, value, programs=("program",)):
        for program in programs:
            assert self.run(f"build/{program}").stdout == f"{value} 12090 12090\n"

    def assert_builds_and_rebuilds(self, command, programs=("program",)):
        self.run(command)
        self.assert_prints(121, programs)
        self.assert_nothing_of_nvidias(f"build/{program}" for program in programs)
        self.define("device_only.h", "FACTOR", 5)
        self.run(command)
        self.assert_prints(135, programs)

    def assert_nothing_of_nvidias(self, binaries):
        """Look at the headers that were read, the libraries that load and the code linked in."""
        patterns = ("*.d", "*.depend", ".ninja_deps", "compiler_depend.*")
        listings = [path for pattern in patterns for path in self.folder.rglob(pattern)]
        headers = b"".join(path.read_bytes() for path in listings)
        assert b"include/cuda_runtime.h" in headers
        assert not re.search(re.escape(bytes(NVIDIA)) + rb"|crt/host_config\.h", headers)
        for binary in binaries:
            assert str(NVIDIA) not in self.run(f"ldd {binary}; readelf -d {binary}").stdout
            # NVIDIA's static runtime names the driver that it loads.
            assert b"libcuda.so" not in (self.folder / binary).read_bytes()
