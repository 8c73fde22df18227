"""The functions of libnccl."""

from dataclasses import dataclass

from kermes.status import EXACT, Differs, Status
from libmap.declarations import Function, Library
from runtime_shim.prototypes import Prototype

NCCL = Library(
    "nccl",
    2,
    header="kermes/nccl_functions.h",
    status_type="ncclResult_t",
    not_supported="ncclInvalidUsage",
    out_of_memory="ncclSystemError",
    bindings=("rccl_api.h",),
    includes=("forwarding.h",),
    umbrella="nccl.h",
    title="NCCL",
)
_RCCL = ("RCCL",)


@dataclass(frozen=True)
class Forwarded:
    """The body calls RCCL's function of the same name. Arguments convert by their types."""

    def code(self, name: str, prototype: Prototype) -> str:
        return f"return FORWARD({', '.join([name, *prototype.names])});"


def _forward(name: str, doc: str, status: Status = EXACT) -> None:
    NCCL.add(Function(name, doc, status, Forwarded(), _RCCL))


def _map(kind: str, members: str, source: str = "nccl", target: str = "rccl") -> None:
    values = {source + member: target + member for member in members.split()}
    NCCL.enum_map(source + kind, to=target + kind, values=values)


_map("DataType_t", "Int8 Uint8 Int32 Uint32 Int64 Uint64 Float16 Float32 Float64 Bfloat16")
_map("RedOp_t", "Sum Prod Max Min Avg")
_map("ScalarResidence_t", "ScalarDevice ScalarHostImmediate")
_RESULTS = """Success UnhandledCudaError SystemError InternalError InvalidArgument InvalidUsage
RemoteError InProgress"""
_map("Result_t", _RESULTS, source="rccl", target="nccl")

NCCL.native("ncclGetVersion", "The version of NCCL that kermes presents.")
NCCL.native("ncclGetErrorString", "What a result means.")
NCCL.native("ncclGetLastError", "The last message of RCCL's, or why there is no RCCL.")
NCCL.native("ncclMemAlloc", "Allocate device memory.")
NCCL.native("ncclMemFree", "Free device memory.")

_forward("ncclGetUniqueId", "Make the id of a new communicator.")
NCCL.native("ncclCommInitRank", "Join a communicator, on the current device.", backends=_RCCL)
NCCL.native("ncclCommInitRankConfig", "Join a communicator, with settings.", backends=_RCCL)
NCCL.native("ncclCommInitAll", "Make a communicator of this process's devices.", backends=_RCCL)
_forward("ncclCommSplit", "Divide a communicator.")
_forward("ncclCommFinalize", "Complete a communicator's work.")
_forward("ncclCommDestroy", "Free a communicator.")
_forward("ncclCommAbort", "Free a communicator, and abandon its work.")
NCCL.native("ncclCommGetAsyncError", "The state of a communicator's work.", backends=_RCCL)
_forward("ncclCommCount", "The number of ranks.")
_forward("ncclCommCuDevice", "This rank's device.")
_forward("ncclCommUserRank", "This rank's number.")
_forward("ncclCommRegister", "Prepare a buffer for transfers without copies.")
_forward("ncclCommDeregister", "Undo ncclCommRegister.")
_forward("ncclRedOpCreatePreMulSum", "Make a sum that first scales each rank's values.")
_forward("ncclRedOpDestroy", "Free such an operation.")

_COPIES = Differs("it cannot be captured in a graph")
_REDUCES = Differs(f"{_COPIES.how}; the order of a sum, and so its last bits, may differ")
_forward("ncclAllReduce", "Reduce, and give every rank the result.", _REDUCES)
_forward("ncclReduce", "Reduce, and give one rank the result.", _REDUCES)
_forward("ncclReduceScatter", "Reduce, and give each rank a share of the result.", _REDUCES)
_forward("ncclAllGather", "Give every rank the data of all.", _COPIES)
_forward("ncclBroadcast", "Give every rank the data of one.", _COPIES)
_forward("ncclBcast", "Broadcast in place.", _COPIES)
_forward("ncclSend", "Send to one rank.", _COPIES)
_forward("ncclRecv", "Receive from one rank.", _COPIES)

NCCL.native("ncclGroupStart", "Start to collect calls.", backends=_RCCL)
NCCL.native("ncclGroupEnd", "Start the collected calls.", backends=_RCCL)
NCCL.native("ncclGroupSimulateEnd", "Estimate the collected calls' time.", backends=_RCCL)
