"""Starts clang before its arguments are known, so that it loads while Python does.

A spare reads its arguments from a pipe, as a response file. This module is imported first of all,
and must import little.
"""

import contextlib
import os
import subprocess
from collections.abc import Iterator, Sequence

_waiting: list[tuple[str, "subprocess.Popen[bytes]", int]] = []
"""Each spare's program and process, and the pipe that it waits on."""


@contextlib.contextmanager
def ready(program: str, count: int) -> Iterator[None]:
    """Keep some spares for the length of a `with` block."""
    try:
        with contextlib.suppress(OSError):  # `start` then reports what is wrong
            for _ in range(count):
                _add(program)
        yield
    finally:
        while _waiting:
            _, process, pipe = _waiting.pop()
            with process:
                process.kill()
            os.close(pipe)


def _add(program: str) -> None:
    reading, writing = os.pipe()
    try:
        path = f"/proc/self/fd/{reading}"
        os.stat(path)  # noqa: PTH116
        process = subprocess.Popen(
            [program, f"@{path}"], stderr=subprocess.PIPE, pass_fds=[reading]
        )
        _waiting.append((program, process, writing))
    finally:
        os.close(reading)


def start(command: Sequence[str]) -> "subprocess.Popen[bytes]":
    """Run a command, in a spare if there is one, with a pipe for standard error."""
    with contextlib.suppress(IndexError, BrokenPipeError):
        # A response file cannot hold an empty word.
        if all(command) and _waiting[-1][0] == command[0]:
            _, process, pipe = _waiting.pop()
            with os.fdopen(pipe, "wb") as arguments:
                arguments.write(b" ".join(map(_quoted, command[1:])))
            return process
    return subprocess.Popen(command, stderr=subprocess.PIPE)


def _quoted(word: str) -> bytes:
    return b'"%s"' % os.fsencode(word).replace(b"\\", b"\\\\").replace(b'"', b'\\"')
