"""Load-time compilation, for a GPU that a program was not built for."""

from collections.abc import Sequence

from kermes import fatbin
from kermes.targets import target_named
from llvm2gfx import diagnostics, pipeline


def serve(words: Sequence[str], request: bytes) -> bytes:
    """Turn a fat binary into one with code for the targets `words`."""
    bitcode = fatbin.unpack(request).bitcode
    if not bitcode:
        raise diagnostics.NO_BITCODE()
    codes = pipeline.compile_all(bitcode, [target_named(word) for word in words])
    return fatbin.pack(fatbin.FatBinary(codes))
