"""Flags that change floating-point results in device code."""

from kermes.status import Differs
from nvcc_compat.flags.registry import BOOL, setting, switch

_APPROXIMATE = Differs("approximate results are within CUDA's error bounds, but not bit for bit")

switch(
    *("--use_fast_math", "-use_fast_math"),
    doc="Use the fast intrinsics, and default to -ftz=true -prec-div=false -prec-sqrt=false.",
    status=_APPROXIMATE,
    fast_math=True,
)
setting(
    *("--ftz", "-ftz"),
    value=BOOL,
    sets="flush_subnormals",
    doc="Flush single-precision subnormals to zero.",
)
setting(
    *("--prec-div", "-prec-div"),
    value=BOOL,
    sets="precise_division",
    doc="Round single-precision quotients correctly.",
    status=_APPROXIMATE,
)
setting(
    *("--prec-sqrt", "-prec-sqrt"),
    value=BOOL,
    sets="precise_root",
    doc="Round single-precision square roots correctly.",
    status=_APPROXIMATE,
)
setting(
    *("--fmad", "-fmad"),
    value=BOOL,
    sets="fuse",
    doc="Let a multiply and an add be fused into one rounding.",
)
