"""Stand-ins for g++ and its kin, for builds that name NVIDIA's folders on their command lines.

An -I or -L argument outranks every environment variable, so only rewriting it keeps NVIDIA's
headers and libraries out of such a build.
"""

import os
import re
import shlex
import shutil
from collections.abc import Sequence
from pathlib import Path

from kermes import cache

COMPILERS = ("cc", "c++", "gcc", "g++", "clang", "clang++")

_SCRIPT = r"""#!/usr/bin/env bash
# Written by `kermes env`. Runs the compiler with kermes's CUDA folders in place of NVIDIA's.
compiler={compiler} toolkit={toolkit} roots={roots}
option='-I|-L|-isystem|-idirafter|-rpath=|-Wl,.*[,=]|-Wl,-L'
pattern="^($option)?($roots)/+(targets/[^/]+/)?(include|lib64|lib)([/,].*)?$"
arguments=()
for word; do
  if [[ $word =~ $pattern ]]; then
    word=${{BASH_REMATCH[1]}}$toolkit/${{BASH_REMATCH[4]}}${{BASH_REMATCH[5]}}
  fi
  arguments+=("$word")
done
# The compiler may be a link to ccache, which would find this script again.
PATH=:$PATH:
PATH=${{PATH//":${{0%/*}}:"/:}}
PATH=${{PATH:1:-1}}
exec "$compiler" "${{arguments[@]}}"
"""


def parent_folder() -> Path:
    """Holds every folder of stand-ins."""
    return cache.cache_folder() / "host-compilers"


def folder(toolkit: Path, nvidia_roots: Sequence[Path], search_path: str) -> Path:
    """A folder of stand-ins for the compilers on `search_path`."""
    roots = "|".join(re.sub(r"[][\\.^$*+?(){}|]", r"\\\g<0>", str(root)) for root in nvidia_roots)
    scripts = {}
    for name in COMPILERS:
        if compiler := shutil.which(name, path=search_path):
            fields = {"compiler": Path(compiler).absolute(), "toolkit": toolkit, "roots": roots}
            text = _SCRIPT.format(**{key: shlex.quote(str(value)) for key, value in fields.items()})
            # Caches that go by the stand-in must notice a new compiler behind it.
            scripts[name] = f"{text}# The compiler's date: {Path(compiler).stat().st_mtime_ns}\n"

    def make(draft: Path) -> None:
        draft.mkdir()
        for name, text in scripts.items():
            (draft / name).write_bytes(os.fsencode(text))
            (draft / name).chmod(0o755)

    return cache.made_once(parent_folder() / cache.digest(*scripts.values()), make)
