"""The meaning of each instruction, one family in each module. Importing this registers them."""

from ptx2llvm.instructions import (
    approximate,
    atomic,
    barrier,
    bits,
    carry,
    comparison,
    control,
    conversion,
    floating_point,
    integer,
    logic,
    memory,
    move,
    refused,
    shift,
    warp,
)

FAMILIES = (
    integer,
    carry,
    bits,
    logic,
    shift,
    floating_point,
    approximate,
    comparison,
    conversion,
    move,
    memory,
    atomic,
    barrier,
    warp,
    control,
    refused,
)
"""In the order of the reference."""
