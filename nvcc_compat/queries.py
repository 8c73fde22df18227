"""What nvcc prints about itself."""

import textwrap

from kermes import CUDA_VERSION, VERSION
from kermes.status import Differs, Ignored, Unsupported
from nvcc_compat.flags.device_code import NVIDIA_ARCHITECTURES
from nvcc_compat.flags.registry import Flag, every_flag

_OLDEST_LISTED = 50


def answer(query: str) -> str:
    """The text for --help, --version, --list-gpu-code or --list-gpu-arch."""
    if query == "version":
        # Build systems match the first line and the release, as they stand in NVIDIA's.
        release = "{}.{}".format(*CUDA_VERSION)
        return (
            "nvcc: NVIDIA (R) Cuda compiler driver\n"
            f"This is kermes {VERSION}, which stands in for it on AMD GPUs and is not NVIDIA's.\n"
            f"Cuda compilation tools, release {release}, V{release}.0\n"
            f"Build cuda_{release}.r{release}/kermes.{VERSION}"
        )
    if query == "help":
        return "\n\n".join(["Usage: nvcc [options] FILE...", *map(_help_entry, every_flag())])
    return "\n".join(f"{query}_{n}" for n in NVIDIA_ARCHITECTURES if n >= _OLDEST_LISTED)


def describe(flag: Flag) -> str:
    """What a flag does here."""
    match flag.status:
        case Differs(how):
            return f"{flag.doc} Differs: {how}."
        case Ignored(why):
            return f"Ignored: {why}."
        case Unsupported(why):
            return f"Not supported: {why}."
    return flag.doc


def _help_entry(flag: Flag) -> str:
    heading = ", ".join(flag.spellings) + (f" {flag.value.placeholder}" if flag.value else "")
    indent = " " * 8
    body = textwrap.fill(describe(flag), 100, initial_indent=indent, subsequent_indent=indent)
    return f"{heading}\n{body}"
