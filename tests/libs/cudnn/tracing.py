"""A pytest plugin that records which kernels each cuDNN function launched in passing tests.

Load it with `-p tests.libs.cudnn.tracing --cudnn-record=FILE`. FILE gets a JSON object that maps
every function that succeeded in a passing test to the names of its kernels, from KERMES_TRACE.
"""

import json
import tempfile
from collections import defaultdict
from pathlib import Path

import pytest

from tests.libs.cudnn.driver import Cudnn


def pytest_addoption(parser):
    parser.addoption("--cudnn-record", type=Path, required=True)


def pytest_configure(config):
    config.pluginmanager.register(Recorder(config))


class Recorder:
    def __init__(self, config):
        self.path = config.getoption("cudnn_record")
        self.passed, self.current = defaultdict(set), []
        self.trace = tempfile.NamedTemporaryFile("r")  # noqa: SIM115
        config.add_cleanup(self.trace.close)
        patch, call = pytest.MonkeyPatch(), Cudnn._call
        patch.setenv("KERMES_TRACE", self.trace.name)
        patch.setattr(Cudnn, "_call", lambda *arguments: self.traced(call, *arguments))
        config.add_cleanup(patch.undo)

    def traced(self, call, dnn, name, arguments):
        self.new_kernels(dnn)
        status, results = call(dnn, name, arguments)
        if status == "SUCCESS":
            self.current.append((f"cudnn{name}", self.new_kernels(dnn)))
        return status, results

    def new_kernels(self, dnn):
        dnn.runtime.cudaDeviceSynchronize()
        return {json.loads(line)["kernel"] for line in self.trace.readlines()}

    def pytest_runtest_logreport(self, report):
        for name, kernels in self.current if report.passed else []:
            self.passed[name] |= kernels
        self.current = []

    def pytest_sessionfinish(self):
        record = {name: sorted(kernels) for name, kernels in sorted(self.passed.items())}
        self.path.write_text(json.dumps(record, indent=1))
