"""The variables through which build systems find the toolkit."""

import os
from collections.abc import Sequence
from pathlib import Path

from kermes.targets import target_named
from kermes_cli import toolkit

_ROOTS = ("CUDA_HOME", "CUDA_PATH", "CUDA_ROOT", "CUDAToolkit_ROOT", "CUDA_BIN_PATH")
_COMPILERS = ("CUDACXX", "CUDA_NVCC_EXECUTABLE")
_SEARCH_PATHS = {"PATH": "bin", "LD_LIBRARY_PATH": "lib64", "LIBRARY_PATH": "lib64"}


def settings(arch: Sequence[str] = ()) -> dict[str, str]:
    """What to change in the present environment. `arch` names the targets to build for."""
    targets = ",".join(target_named(name).name for name in arch)
    folder = toolkit.ensure()
    changes = {
        **dict.fromkeys(_ROOTS, str(folder)),
        **dict.fromkeys(_COMPILERS, str(folder / "bin" / "nvcc")),
        **({"KERMES_ARCH": targets} if targets else {}),
    }
    for name, child in _SEARCH_PATHS.items():
        entries = os.environ[name].split(":") if os.environ.get(name) else []
        not_ours = [entry for entry in entries if Path(entry).parent.parent != folder.parent]
        changes[name] = ":".join([str(folder / child), *not_ours])
    return changes
