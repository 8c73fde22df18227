"""C++ names as users wrote them."""

import subprocess

from kermes import toolchain


def demangle(*symbols: str) -> list[str]:
    """Each symbol's C++ name, or the symbol itself if it has none."""
    command = [toolchain.program("llvm-cxxfilt")]
    done = subprocess.run(command, input="\n".join(symbols), capture_output=True, text=True)
    return done.stdout.splitlines()
