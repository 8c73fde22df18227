"""The software GPU's verb of the compile service."""

from collections.abc import Sequence


def serve(words: Sequence[str], request: bytes) -> bytes:
    """`TARGET WAVE_SIZE` decodes the request. `handlers CPU` gives the library of handlers."""
    if words[0] == "handlers":
        from gfxsim import handlers

        return handlers.library(words[1]).read_bytes()

    from gfxsim import decode

    return decode.threaded_code(request, words[0], int(words[1]))
