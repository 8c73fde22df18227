"""How the instruction sets that the executor runs differ."""

from typing import NamedTuple


class Generation(NamedTuple):
    """The facts about a family of targets that its disassembly does not show."""

    clears_high_half: bool
    """Whether the older 16-bit instructions zero the other half of their destination."""
    permute_lanes: int
    """How far ds_permute and ds_bpermute reach."""
    threads_per_unit: int
    """How many threads a compute unit holds at once."""
    compute_unit_field: tuple[int, int]
    """The first bit and the width of the compute unit's number in the hardware ID register."""


GENERATIONS = {
    "CDNA3": Generation(
        clears_high_half=True, permute_lanes=64, threads_per_unit=2048, compute_unit_field=(8, 4)
    ),
    "RDNA3": Generation(
        clears_high_half=False, permute_lanes=32, threads_per_unit=2048, compute_unit_field=(10, 4)
    ),
}
"""By `Target.family`."""
