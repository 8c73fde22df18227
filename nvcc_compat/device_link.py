"""Links the relocatable device code of objects and archives into one more host object.

A relocatable object holds portable bitcode, and at start-up hands its kernels and variables to
a function named after its unit. The object made here defines those functions.
"""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from kermes import fatbin, names, objectfile, toolchain
from kermes.llvm import values
from kermes.llvm.api import c
from kermes.llvm.enums import Linkage
from kermes.llvm.module import Context, LlvmError, Module
from nvcc_compat import diagnostics
from nvcc_compat.ir.host import REGISTER_UNIT
from nvcc_compat.job import Job
from nvcc_compat.options import Phase

_NVIDIAS_MAGIC = b"\x50\xed\x55\xba"

_REGISTRATION = """\
__asm__(".pushsection {section},\\"a\\"; .balign {alignment};"
        "binary: .incbin " {path} "; .popsection");
extern const char binary[] __attribute__((visibility("hidden")));
static const struct {{ int magic, version; const void *data, *unused; }} wrapper
    = {{0x466243b1, 1, binary, 0}};
void** __cudaRegisterFatBinary(const void*);
void __cudaRegisterFatBinaryEnd(void**), __cudaUnregisterFatBinary(void**);
int atexit(void (*)(void));
static void** handle;
static void unregister(void) {{ __cudaUnregisterFatBinary(handle); }}
static void add(void (*register_globals)(void**)) {{
  if (!handle) handle = __cudaRegisterFatBinary(&wrapper), atexit(unregister);
  register_globals(handle);
  __cudaRegisterFatBinaryEnd(handle);
}}
"""
_UNIT = "__attribute__((weak)) void {name}(void (*globals)(void**)) {{ add(globals); }}\n"
# Two results of -dlink that share an object would each have a copy of its variables.
_CLAIM = (
    '__attribute__((visibility("hidden")))\n'
    "void __kermes_device_linked_twice_{unit}(void (*globals)(void**)) {{ add(globals); }}\n"
)
# A -dlink that only found a member in an archive gives way to one that needs it.
_SPARE_UNIT = """\
__attribute__((weak, visibility("hidden")))
void __kermes_device_linked_twice_{unit}(void (*)(void**));
__attribute__((weak)) void {name}(void (*globals)(void**)) {{
  (__kermes_device_linked_twice_{unit} ?: add)(globals);
}}
"""
_LINKER_WARNING = (
    'const char why{name}[] __attribute__((weak, section(".gnu.warning.{name}"))) = {text};\n'
)


class Relocatable(NamedTuple):
    """The device code of one object."""

    path: Path
    bitcode: bytes
    in_archive: bool


def relocatable_code(paths: Iterable[Path]) -> list[Relocatable]:
    """The device code in some objects and archives. NVIDIA's is an error."""
    found: dict[bytes, Relocatable] = {}
    for path in paths:
        for member in objectfile.members(path):
            if any(
                s.startswith(_NVIDIAS_MAGIC) for s in objectfile.sections(member, *fatbin.SECTIONS)
            ):
                raise diagnostics.NVIDIA_CODE(path=path)
            in_archive = len(member) != path.stat().st_size
            for section in objectfile.sections(member, fatbin.RELOCATABLE_SECTION):
                for binary in fatbin.find_all(section):
                    found.setdefault(binary.bitcode, Relocatable(path, binary.bitcode, in_archive))
    return sorted(found.values(), key=lambda code: code.in_archive)


class Linked(NamedTuple):
    """The result of a device link."""

    binary: fatbin.FatBinary
    units: list[str]
    claimed: list[str]
    """The units that no other -dlink may have."""
    spare: list[str]
    """The members of archives that a -dlink took although its objects do not need them."""
    left_out: dict[str, str]
    """Why, by unit."""


def link(job: Job, codes: list[Relocatable], stem: str) -> Linked:
    """Link and compile device code.

    Only the host linker will know which members of an archive are needed. So all are taken,
    except those that cannot be, and the host linker says why if it does need one of them.
    """
    from nvcc_compat import device_code

    device_code.announce(job)
    left_out: dict[str, str] = {}
    with Context() as context:
        while True:
            whole, parts = _join(context, codes, left_out)
            missing = (
                undefined(whole) if whole and any(p.in_archive for p in parts.values()) else set()
            )
            stranded = {
                unit: f"it uses '{names.demangle(min(lacking))[0]}', which is not defined"
                for unit, part in parts.items()
                if part.in_archive and (lacking := part.uses & missing)
            }
            if not stranded:
                break
            left_out.update(stranded)
        binary = device_code.finish(job, whole, stem) if whole else fatbin.FatBinary([])
    if Phase.DEVICE_LINK not in job.options.phases:
        return Linked(binary, list(parts), [], [], left_out)
    needed = _needed(parts)
    claimed = [unit for unit, part in parts.items() if unit in needed and not part.may_be_copied]
    return Linked(binary, list(parts), claimed, [u for u in parts if u not in needed], left_out)


class _Part(NamedTuple):
    in_archive: bool
    uses: set[str]
    defines: set[str]
    may_be_copied: bool
    """Whether it is an archive's member with no variables, so that two copies act as one."""


def _needed(parts: dict[str, _Part]) -> set[str]:
    """The objects, and the members of archives that their device code leads to."""
    homes = {name: unit for unit, part in parts.items() for name in part.defines}
    found, pending = set(), [unit for unit, part in parts.items() if not part.in_archive]
    while pending:
        if (unit := pending.pop()) not in found:
            found.add(unit)
            pending += (homes[name] for name in parts[unit].uses if name in homes)
    return found


def _has_state(module: Module) -> bool:
    """The host can write `__constant__` variables too, which are externally initialised."""
    return any(
        not c.IsDeclaration(variable)
        and not values.name(variable).startswith("llvm.")
        and (not c.IsGlobalConstant(variable) or c.IsExternallyInitialized(variable))
        for variable in module.variables()
    )


def _join(
    context: Context, codes: list[Relocatable], left_out: dict[str, str]
) -> tuple[Module | None, dict[str, _Part]]:
    whole, parts, defined = None, {}, set[str]()
    for code in codes:
        try:
            module = context.read_bitcode(code.bitcode)
            unit = values.string(c.GetSourceFileName, module.ref)
            symbols = [v for v in _symbols(module) if c.GetLinkage(v) == Linkage.EXTERNAL]
            uses = {values.name(v) for v in symbols if c.IsDeclaration(v)}
            defines = set(map(values.name, symbols)) - uses
            if code.in_archive and (twice := defined & defines):
                left_out[unit] = (
                    f"'{names.demangle(min(twice))[0]}' is defined twice in device code"
                )
            if unit not in left_out:
                parts[unit] = _Part(
                    code.in_archive, uses, defines, code.in_archive and not _has_state(module)
                )
                defined |= defines
                if whole:
                    whole.link(module)
                whole = whole or module
        except LlvmError as failure:
            raise diagnostics.DEVICE_LINK_FAILED(path=code.path, reason=failure) from None
    return whole, parts


def _symbols(module: Module) -> list[values.Ref]:
    return [*module.functions(), *module.variables()]


def undefined(whole: Module) -> set[str]:
    """What kernels can reach, and neither the program nor the device library defines."""
    from llvm2gfx import checks, library
    from nvcc_compat.ir import portable

    reachable = Module(whole.context, c.CloneModule(whole.ref))
    portable.hide_device_functions(reachable)
    reachable.run_passes("globaldce")
    return set(map(values.name, checks.undefined(reachable))) - library.defined_names(whole.context)


def registration_object(job: Job, linked: Linked) -> Path:
    """The host object that holds linked device code."""
    data, source, output = map(job.temporary, ("link.fatbin", "link.c", "link.o"))
    data.write_bytes(fatbin.pack(linked.binary))
    path = json.dumps(json.dumps(str(data), ensure_ascii=False), ensure_ascii=False)
    head = _REGISTRATION.format(
        section=fatbin.FINISHED_SECTION, alignment=fatbin.ALIGNMENT, path=path
    )
    entries = "".join(
        (_SPARE_UNIT if unit in linked.spare else _UNIT).format(
            name=REGISTER_UNIT + unit, unit=unit
        )
        for unit in linked.units
    )
    entries += "".join(_CLAIM.format(unit=unit) for unit in linked.claimed)
    reasons = "".join(
        _LINKER_WARNING.format(name=REGISTER_UNIT + unit, text=json.dumps(f"kermes: {why}"))
        for unit, why in linked.left_out.items()
    )
    source.write_text((head + entries if entries else "") + reasons, errors="surrogateescape")
    job.run([toolchain.program("clang"), "-c", "-O1", "-fPIC", source, "-o", output])
    return output
