"""Links the relocatable device code of objects and archives into one more host object.

A relocatable object holds portable bitcode, and at start-up hands its kernels and variables to
a function named after its unit. The object made here defines those functions.
"""

import json
from collections.abc import Iterable
from pathlib import Path

from kermes import fatbin, objectfile, toolchain
from kermes.llvm import values
from kermes.llvm.api import c
from kermes.llvm.module import Context, LlvmError, Module
from nvcc_compat import diagnostics
from nvcc_compat.ir.host import REGISTER_UNIT
from nvcc_compat.job import Job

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


def set_unit(device: Module, unit: str) -> None:
    """Record which compilation a device module comes from."""
    c.SetSourceFileName(device.ref, unit.encode(), len(unit))


def relocatable_code(paths: Iterable[Path]) -> list[tuple[Path, bytes]]:
    """The bitcode in some objects and archives. NVIDIA's device code is an error."""
    found = []
    for path in paths:
        for member in objectfile.members(path):
            for section in objectfile.sections(member, *fatbin.SECTIONS):
                if section.startswith(_NVIDIAS_MAGIC):
                    raise diagnostics.NVIDIA_CODE(path=path)
            for section in objectfile.sections(member, fatbin.RELOCATABLE_SECTION):
                found += [(path, binary.bitcode) for binary in fatbin.find_all(section)]
    return found


def link(job: Job, code: list[tuple[Path, bytes]], stem: str) -> tuple[fatbin.FatBinary, list[str]]:
    """The finished device code, and the units in it."""
    from nvcc_compat import device_code

    device_code.announce(job)
    units: list[str] = []
    with Context() as context:
        whole = None
        for path, bitcode in code:
            try:
                module = context.read_bitcode(bitcode)
                unit = values.string(c.GetSourceFileName, module.ref)
                if unit in units:  # an archive that is named twice
                    continue
                units.append(unit)
                if whole:
                    whole.link(module)
                whole = whole or module
            except LlvmError as failure:
                raise diagnostics.DEVICE_LINK_FAILED(path=path, reason=failure) from None
        return device_code.finish(job, whole, stem) if whole else fatbin.FatBinary([]), units


def registration_object(job: Job, binary: fatbin.FatBinary, units: list[str]) -> Path:
    """The host object that holds linked device code."""
    data, source, output = map(job.temporary, ("link.fatbin", "link.c", "link.o"))
    data.write_bytes(fatbin.pack(binary))
    path = json.dumps(json.dumps(str(data), ensure_ascii=False), ensure_ascii=False)
    head = _REGISTRATION.format(
        section=fatbin.FINISHED_SECTION, alignment=fatbin.ALIGNMENT, path=path
    )
    entries = "".join(_UNIT.format(name=REGISTER_UNIT + unit) for unit in units)
    source.write_text(head + entries if units else "", errors="surrogateescape")
    job.run([toolchain.program("clang"), "-c", "-O1", "-fPIC", source, "-o", output])
    return output
