"""libcudnn itself. The other modules here add its rows."""

import re
from pathlib import Path

from libmap.declarations import BUILT_IN, Library

MIOPEN = "MIOpen"
EITHER = (MIOPEN, BUILT_IN)
"""The back ends of a function that runs on MIOpen where that does the same thing."""


def _status_names() -> dict[str, str]:
    header = Path(__file__).parent.parent / "include" / "kermes" / "cudnn_basics.h"
    names = re.findall(r"(CUDNN_STATUS_\w+) = \d", header.read_text())
    return {"status_names.inc": "".join(f'case {name}: return "{name}";\n' for name in names)}


CUDNN = Library(
    "cudnn",
    version=9,
    header="cudnn.h",
    status_type="cudnnStatus_t",
    not_supported="CUDNN_STATUS_NOT_SUPPORTED",
    out_of_memory="CUDNN_STATUS_ALLOC_FAILED",
    bindings=("miopen_api.h",),
    generated=_status_names,
)


def descriptor(kind: str, what: str) -> None:
    """Declare the two functions that create and destroy a kind of descriptor."""
    CUDNN.native(f"cudnnCreate{kind}Descriptor", f"Creates a descriptor of {what}.")
    CUDNN.native(f"cudnnDestroy{kind}Descriptor", f"Destroys a descriptor of {what}.")
