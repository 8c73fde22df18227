"""The predefined, read-only registers."""

from collections.abc import Callable
from typing import NamedTuple

from kermes.status import EXACT, Differs, Status, Unsupported
from ptx2llvm.builder import Builder
from ptx2llvm.types import PRED, U32, U64, Type
from ptx2llvm.values import Value

Reader = Callable[[Builder], Value]


class SpecialRegister(NamedTuple):
    """A scalar has one reader, a vector four, and an unsupported register none."""

    readers: tuple[Reader, ...]
    status: Status
    may_narrow: bool
    """Whether old PTX reads it into a smaller register."""


SPECIAL_REGISTERS: dict[str, SpecialRegister] = {}


def _declare(name: str, *readers: Reader, status: Status = EXACT, may_narrow: bool = False) -> None:
    assert f"%{name}" not in SPECIAL_REGISTERS, f"%{name} is declared twice"
    SPECIAL_REGISTERS[f"%{name}"] = SpecialRegister(readers, status, may_narrow)


def _refuse(names: str, why: str) -> None:
    for name in names.split():
        _declare(name, status=Unsupported(why))


def _primitive(name: str) -> Reader:
    return lambda ir: ir.primitive(name)


def _constant(number: int, kind: Type = U32) -> Reader:
    return lambda ir: ir.constant(kind, number)


def _half(name: str, index: int) -> Reader:
    return lambda ir: ir.primitive(name).field(U32, index)


def _lane_mask(pattern: int, *, invert: bool = False) -> Reader:
    def read(ir: Builder) -> Value:
        mask = ir.constant(U32, pattern) << ir.primitive("laneid")
        return ~mask if invert else mask

    return read


for _name in ("tid", "ntid", "ctaid", "nctaid"):
    _axes = [_primitive(f"{_name}_{axis}") for axis in "xyz"]
    _declare(_name, *_axes, _constant(0), may_narrow=True)
for _name in ("laneid", "warpid", "nwarpid", "smid", "nsmid"):
    _declare(_name, _primitive(_name))
for _name in ("dynamic_smem_size", "total_smem_size"):
    _declare(_name, _primitive(_name))
_declare("gridid", _primitive("gridid"), may_narrow=True)

_declare("lanemask_eq", _lane_mask(1))
_declare("lanemask_ge", _lane_mask(-1))
_declare("lanemask_gt", _lane_mask(-2))
_declare("lanemask_lt", _lane_mask(-1, invert=True))
_declare("lanemask_le", _lane_mask(-2, invert=True))

_AMD_CLOCK = Differs("counts at the rate of the AMD GPU's own counter")
_declare("clock", _half("clock64", 0), status=_AMD_CLOCK)
_declare("clock_hi", _half("clock64", 1), status=_AMD_CLOCK)
_declare("clock64", _primitive("clock64"), status=_AMD_CLOCK)
_declare("globaltimer", _primitive("globaltimer"))
_declare("globaltimer_lo", _half("globaltimer", 0))
_declare("globaltimer_hi", _half("globaltimer", 1))

# In a launch without clusters, each block is a cluster of one.
_declare("clusterid", *SPECIAL_REGISTERS["%ctaid"].readers)
_declare("nclusterid", *SPECIAL_REGISTERS["%nctaid"].readers)
_declare("cluster_ctaid", *[_constant(0)] * 4)
_declare("cluster_nctaid", *[_constant(1)] * 3, _constant(0))
_declare("cluster_ctarank", _constant(0))
_declare("cluster_nctarank", _constant(1))
_declare("is_explicit_cluster", _constant(0, PRED))
_declare("aggr_smem_size", _primitive("total_smem_size"))
_declare("current_graph_exec", _constant(0, U64))  # no graph can be launched from the device

_refuse(" ".join(f"pm{n} pm{n}_64" for n in range(8)), "it is a counter of NVIDIA's hardware")
_refuse(
    " ".join(f"envreg{n}" for n in range(32))
    + "".join(f" reserved_smem_offset_{end}" for end in ("begin", "end", "cap", "0", "1")),
    "it belongs to NVIDIA's driver",
)
