"""Builds the stand-in for `libhsa-runtime64.so.1`, and the cache in front of comgr."""

import json
import tempfile
from collections.abc import Sequence
from pathlib import Path

from elftools.elf.elffile import ELFFile

from gfxsim.generations import GENERATIONS
from gfxsim.hsa.unsupported import UNSUPPORTED
from kermes import cache, native, toolchain
from kermes.targets import DEFAULT_TARGET, TARGETS, Target

SOURCES = Path(__file__).parent
COMGR_CACHE = SOURCES / "comgr_cache.cpp"
COMGR_SONAME = "libamd_comgr.so.2"
HSA_STATUS_ERROR = 0x1000

# What follows the ISA's name in agents.h's `Target`.
TARGET_FIELDS = (
    "name",
    "product",
    "compute_units",
    "wave_size",
    "lds_bytes",
    "elf_machine",
    "realtime_mhz",
)


def link(folder: Path, executor_objects: list[Path], targets: Sequence[str]) -> None:
    """Make `folder/lib64/gfxsim/` around an executor that runs code for `targets`."""
    output = folder / "lib64" / "gfxsim"
    with tempfile.TemporaryDirectory() as name:
        generated = Path(name)
        (generated / "targets.inc").write_text(_target_table(targets))
        (generated / "unsupported.cpp").write_text(_unsupported_functions())
        (generated / "exports").write_text("ROCR_1 { global: hsa_*; gfxsim_*; local: *; };\n")
        sources = sorted(set(SOURCES.glob("*.cpp")) - {COMGR_CACHE})
        objects = native.grouped_objects(sources, "-I", generated, *_toolchain_headers())
        objects += native.host_objects([generated / "unsupported.cpp"])
        native.shared_library(
            output / "libhsa-runtime64.so.1",
            [*objects, *executor_objects],
            f"-Wl,--version-script={generated / 'exports'},-z,nodelete",
        )
        _link_comgr_cache(output / "libcomgr-cache.so", generated)


def _toolchain_headers() -> list[native.Argument]:
    return ["-idirafter", toolchain.prefix() / "include"]


def _isa_name(target: Target) -> str:
    modes = ":sramecc+:xnack-" if target.family.startswith("CDNA") else ""
    return f"amdgcn-amd-amdhsa--{target.name}{modes}"


def _target_table(names: Sequence[str]) -> str:
    lines = ["// Generated from kermes/targets.py.", "constexpr Target TARGETS[] = {"]
    for target in (TARGETS[name] for name in names):
        row = [_isa_name(target), *(getattr(target, field) for field in TARGET_FIELDS)]
        row.append(GENERATIONS[target.family].generic_machine or target.elf_machine)
        lines.append("{" + ", ".join(map(json.dumps, row)) + "},")
    lines += ["};", f'constexpr char DEFAULT_TARGET[] = "{DEFAULT_TARGET.name}";\n']
    return "\n".join(lines)


def _unsupported_functions() -> str:
    lines = ["// Generated from gfxsim/hsa/unsupported.py.", "#pragma GCC visibility push(default)"]
    for names in UNSUPPORTED.values():
        lines += [f'extern "C" int {name}() {{ return {HSA_STATUS_ERROR}; }}' for name in names]
    return "\n".join(lines) + "\n"


def _link_comgr_cache(output: Path, scratch: Path) -> None:
    real = (toolchain.prefix() / "lib" / COMGR_SONAME).resolve()
    # The cache takes comgr's soname, so it must ask for the real one by its file name. The linker
    # records the soname of what it is given, hence an empty library that bears that name.
    alias = scratch / real.name
    native.shared_library(alias, [], "-xc++", "/dev/null", "-xnone")

    # Programs that were linked with comgr expect all its symbol versions under that soname.
    with real.open("rb") as file:
        definitions = ELFFile(file).get_section_by_name(".gnu.version_d").iter_versions()
        _soname, first, *later = (next(names).name for _, names in definitions)
    nodes = [f"{first} {{ global: amd_comgr_*; local: *; }};", *(f"{name} {{}};" for name in later)]
    (scratch / "comgr-exports").write_text("\n".join(nodes))

    version = cache.digest(toolchain.prefix().name, real.name, COMGR_CACHE.read_bytes())
    native.shared_library(
        output,
        native.host_objects([COMGR_CACHE], f'-DCACHE_VERSION="{version}"', *_toolchain_headers()),
        f"-Wl,--version-script={scratch / 'comgr-exports'},-z,undefs,--no-as-needed",
        alias,
        "-Wl,-rpath,$ORIGIN/../../toolchain/lib",
        soname=COMGR_SONAME,
    )
