"""Builds the software GPU."""

import shutil
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from gfxsim import handlers, layout
from gfxsim.generations import GENERATIONS
from gfxsim.hsa import build as hsa
from kermes import native, toolchain
from kermes.targets import TARGETS

SIMULATED = ("gfx1100", "gfx942", "gfx90a", "gfx1030", "gfx1201")
"""The targets whose code the executor runs."""
_REGISTER_STEP = 8
_LAUNCH_FLAGS = (
    "pairs_units",
    "splits_counters",
    "scratch_descriptor",
    "packs_thread_ids",
    "group_ids_in_ttmp",
    "has_ieee_mode",
)


def part() -> Path:
    """This package's share of the toolkit folder."""
    return native.part("gfxsim", ["gfxsim"], _build)


def executor_objects() -> list[Path]:
    """The executor, less its handlers."""
    with tempfile.TemporaryDirectory() as generated:
        Path(generated, "layout.h").write_text(_layout_header())
        sources = sorted((Path(__file__).parent / "native").glob("*.cpp"))
        includes = "-I", Path(generated), "-idirafter", toolchain.prefix() / "include"
        return native.grouped_objects(sources, *includes)


def _layout_header() -> str:
    rows = []
    for target in (TARGETS[name] for name in SIMULATED):
        generation = GENERATIONS[target.family]
        facts = target.compute_units, target.lds_bytes, generation.lds_step, generation.wave_scratch
        flags = (int(getattr(generation, name)) for name in _LAUNCH_FLAGS)
        numbers = ", ".join(map(str, (*facts, *generation.compute_unit_field, *flags)))
        counts = range(0, layout.VECTOR_REGISTERS + 1, _REGISTER_STEP)
        by_vectors = ", ".join(str(target.resident_waves(count, 0)) for count in counts)
        by_scalars = ", ".join(str(target.resident_waves(0, count)) for count in counts)
        rows.append(f'{{"{target.name}", {{{by_vectors}}}, {{{by_scalars}}}, {numbers}}}')
    return f"""// Generated from gfxsim/layout.py, gfxsim/generations.py and kermes/targets.py.
#pragma once
#include <cstdint>
namespace gfxsim {{
{layout.cxx_declarations()}
constexpr uint32_t REGISTER_STEP = {_REGISTER_STEP};
struct TargetFacts {{
  const char* name;
  // The waves that four SIMDs hold, by the steps of registers that each takes.
  uint8_t waves_by_vectors[{len(counts)}], waves_by_scalars[{len(counts)}];
  uint32_t compute_units, lds_bytes, lds_step, wave_scratch, first_unit_bit, unit_bits;
  bool {", ".join(_LAUNCH_FLAGS)};
}};
inline constexpr TargetFacts TARGET_FACTS[] = {{{", ".join(rows)}}};
}}
"""


def _build(folder: Path) -> None:
    cpu = handlers.host_cpu()
    with ThreadPoolExecutor() as pool:
        library = pool.submit(handlers.library, cpu)
        hsa.link(folder, executor_objects(), SIMULATED)
        shutil.copy(library.result(), folder / "lib64" / "gfxsim" / f"handlers-{cpu}.so")
