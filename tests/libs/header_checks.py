"""Has the compiler hold our headers against NVIDIA's, and our bindings against AMD's."""

import importlib.metadata
import os
import re
from pathlib import Path

import pytest

from tests import harness


def compiles(text, *flags):
    harness.run("g++", "-fsyntax-only", "-w", *flags, "-xc++", "-", input=text, check=True)


def assertions(text):
    pairs = re.findall(r"(\w+) = (-?\w+)", text)
    return "".join(f"static_assert({name} == {value});\n" for name, value in pairs)


def compiles_as_c(toolkit, text):
    flags = "-std=c99", "-Wall", "-Werror", "-fsyntax-only", "-I", toolkit / "include"
    harness.run("gcc", *flags, "-xc", "-", input=text, check=True)


def wheel_folder(name, header):
    """Where an installed wheel has a header. Without the wheel the test is skipped."""
    wheel = next(iter(importlib.metadata.distributions(name=name)), None)
    if not wheel:
        pytest.skip(f"needs the {name} wheel")
    (path,) = [file.locate() for file in wheel.files if file.name == header]
    return path.parent


def nvidias_folders(name, header):
    """That folder, and the one of NVIDIA's runtime. Without either the test is skipped."""
    nvcc = harness.nvidia_tool("nvcc")
    if not nvcc:
        pytest.skip("needs NVIDIA's toolkit")
    return wheel_folder(name, header), nvcc.parent.parent / "include"


def rocms_folder(empty, *names):
    """An include folder with only these of ROCm's, and so without the root's C library."""
    for name in names:
        (empty / name).symlink_to(Path(os.environ["ROCM_PATH"], "include", name))
    return empty
