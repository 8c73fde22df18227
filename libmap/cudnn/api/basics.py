"""The handle, versions and error reports."""

from dataclasses import dataclass

from kermes.status import EXACT, Differs
from libmap.cudnn.api.library import CUDNN
from libmap.declarations import Function
from runtime_shim.prototypes import Prototype

CUDNN.native("cudnnCreate", "Creates a handle for the current device.")
CUDNN.native("cudnnDestroy", "Destroys a handle, and frees its scratch memory.")
CUDNN.native(
    "cudnnSetStream",
    "Sets the stream of later calls.",
    Differs("waits for the device if calls on the old stream used the handle's scratch memory"),
)
CUDNN.native("cudnnGetStream", "Gives the handle's stream.")
CUDNN.native("cudnnQueryRuntimeError", "Says whether the handle's stream has finished.")

CUDNN.native("cudnnGetVersion", "Gives CUDNN_VERSION.")
CUDNN.native("cudnnGetProperty", "Gives a part of the version.")
CUDNN.native("cudnnGetCudartVersion", "Gives CUDART_VERSION.")
CUDNN.native("cudnnGetMaxDeviceVersion", "Gives CUDNN_MAX_DEVICE_VERSION.")

CUDNN.native("cudnnGetErrorString", "Names a status.")
CUDNN.native("cudnnGetLastErrorString", "Says why this thread's last refused call was refused.")
CUDNN.native(
    "cudnnSetCallback",
    "Sets who hears of refused calls.",
    Differs("only errors are reported; there is no log of every call"),
)
CUDNN.native("cudnnGetCallback", "Gives what cudnnSetCallback set.")


@dataclass(frozen=True)
class PartsAgree:
    """The body of a check that cuDNN's parts have one version. Ours are all in one library."""

    def code(self, name: str, prototype: Prototype) -> str:
        return "return CUDNN_STATUS_SUCCESS;"


for part in ("Ops", "Cnn", "Adv"):
    for name in (part, f"{part}Infer", f"{part}Train"):
        CUDNN.add(Function(f"cudnn{name}VersionCheck", "Checks a version.", EXACT, PartsAgree()))
CUDNN.add(Function("cudnnGraphVersionCheck", "Checks a version.", EXACT, PartsAgree()))
