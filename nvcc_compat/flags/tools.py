"""Flags that choose the tools behind nvcc, or pass options to them."""

import shlex

from kermes.status import Differs
from nvcc_compat.flags.registry import (
    PATH,
    Effect,
    Value,
    choice,
    flag,
    ignored,
    setting,
    switch,
    unescape,
    unsupported,
)

# nvcc pastes these into a shell command, so spaces separate options and quotes join them.
OPTIONS = Value("OPTIONS,...", lambda text: tuple(shlex.split(unescape(text))), is_list=True)

setting(
    *("--compiler-bindir", "-ccbin"),
    value=PATH,
    sets="host_compiler",
    doc="The host compiler, or its folder. The default is NVCC_CCBIN, or g++.",
    status=Differs("clang compiles the host side of .cu files, with this compiler's C++ library"),
)
setting("--archiver-binary", "-arbin", value=PATH, sets="archiver", doc="The archiver for -lib.")


@flag(
    *("--compiler-options", "-Xcompiler"),
    value=OPTIONS,
    status=Differs("for .cu files, options that only gcc has are dropped, and so is -Werror"),
)
def _compiler_options(words: tuple[str, ...]) -> Effect:
    """Options for the host compiler."""
    return {"host_args": words}


@flag("--linker-options", "-Xlinker", value=OPTIONS)
def _linker_options(words: tuple[str, ...]) -> Effect:
    """Options for the host linker."""
    return {"link_args": tuple(part for word in words for part in ("-Xlinker", word))}


@flag("--archive-options", "-Xarchive", value=OPTIONS)
def _archive_options(words: tuple[str, ...]) -> Effect:
    """Options for the archiver."""
    return {"archive_args": words}


@flag(
    *("--ptxas-options", "-Xptxas", "--nvlink-options", "-Xnvlink"),
    value=OPTIONS,
    status=Differs("-v and --fmad are followed; the others tune NVIDIA's code, and are ignored"),
)
def _device_tool_options(words: tuple[str, ...]) -> Effect:
    """Options for the device code generator and the device linker."""
    effect: Effect = {"resource_usage": True} if {"-v", "--verbose"} & {*words} else {}
    if "-fmad=false" in " ".join(words).replace("fmad ", "fmad="):
        effect["fuse"] = False
    return effect


switch(
    *("--forward-unknown-to-host-compiler", "-forward-unknown-to-host-compiler"),
    doc="Pass unknown options to the host compiler.",
    forward_to_compiler=True,
)
switch(
    *("--forward-unknown-to-host-linker", "-forward-unknown-to-host-linker"),
    doc="Pass unknown options to the host linker.",
    forward_to_linker=True,
)
switch(
    *("--forward-unknown-opts", "-forward-unknown-opts"),
    doc="Pass unknown options to the host compiler and the host linker.",
    forward_to_compiler=True,
    forward_to_linker=True,
)

ignored("--fatbin-options", "-Xfatbin", value=OPTIONS, why="they concern NVIDIA's fat binaries")
ignored("--cudafe-options", "-Xcudafe", value=OPTIONS, why="they concern NVIDIA's front end")
ignored("--cicc-options", "-Xcicc", value=OPTIONS, why="they concern NVIDIA's optimiser")
ignored("--allow-unsupported-compiler", "-allow-unsupported-compiler", why="any version is allowed")
ignored("--dont-use-profile", "-noprof", why="there is no nvcc.profile")
_SCRIPT = "it works around the size of NVIDIA's relocatable code, and kermes writes no such script"
unsupported("--host-linker-script", "-hls", value=choice("use-lcs", "gen-lcs"), why=_SCRIPT)
unsupported("--augment-host-linker-script", "-aug-hls", why=_SCRIPT)
