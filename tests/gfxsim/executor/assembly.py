"""Runs pieces of gfx assembly on the software GPU, many in one code object.

A piece finds each thread's sources in v[2:3], v[4:5] and v[6:7], and leaves its results in v[10:11]
and v[12:13], which start as OLD. v0 is the thread's number, v1 four times that, and s[4:5] points
at the buffer, whose rows from SPARE on are free. `<a;b>` is `a` on RDNA and `b` on CDNA.
"""

import functools
import re
import string
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest

from kermes import toolchain
from kermes_cli import toolkit
from tests import harness

THREADS = 256
ROW = 4 * THREADS
ROWS = 16
SPARE = 10 * ROW
OLD = 0xDEADBEEF
LDS_BYTES, SCRATCH_BYTES = 8192, 64
REGISTERS = (2, 3, 4, 5, 6, 7, 10, 11, 12, 13)
SIZES = {1: "byte", 2: "short", 4: "dword", 8: "dwordx2", 12: "dwordx3", 16: "dwordx4"}
"""How mnemonics name an access of so many bytes."""


def span(first, size):
    """The registers from `first` on that hold so many bytes."""
    return f"v[{first}:{first + (size - 1) // 4}]"


class Machine(NamedTuple):
    target: str
    wave_size: int
    avx512: bool = True

    def __str__(self):
        return f"{self.target}-wave{self.wave_size}" + "-avx2" * (not self.avx512)

    @property
    def rdna(self):
        return self.target.startswith("gfx1")


RDNA, CDNA = Machine("gfx1100", 32), Machine("gfx942", 64)
CDNA2, RDNA2, RDNA4 = Machine("gfx90a", 64), Machine("gfx1030", 32), Machine("gfx1201", 32)
RDNA4_WIDE = Machine("gfx1201", 64, avx512=False)
SPECIALISTS = (CDNA2, RDNA2, RDNA4, RDNA4_WIDE)
"""They run only what the others cannot stand for."""
MACHINES = (RDNA, Machine("gfx1100", 64, avx512=False), CDNA)

_KERNEL = """
.text
.globl $name
.p2align 8
.type $name,@function
$name:
  s_load_dwordx2 s[4:5], s[0:1], 0
  v_lshlrev_b32 v1, 2, v0
  s_waitcnt lgkmcnt(0)
  $loads
  s_waitcnt vmcnt(0)
  $body
  s_mov_$B $EXEC, -1
  s_waitcnt vmcnt(0) lgkmcnt(0)
  $stores
  s_endpgm
.rodata
.p2align 6
.amdhsa_kernel $name
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_next_free_vgpr 64
  .amdhsa_next_free_sgpr 48
  .amdhsa_group_segment_fixed_size $lds
  .amdhsa_private_segment_fixed_size $scratch
  .amdhsa_$private_segment 1
  .amdhsa_float_denorm_mode_32 3
  <.amdhsa_wavefront_size32 $wave32;.amdhsa_accum_offset 32>
.end_amdhsa_kernel
"""
_METADATA = """
  - {.name: $name, .symbol: $name.kd, .kernarg_segment_size: 8, .kernarg_segment_align: 8,
     .group_segment_fixed_size: $lds, .private_segment_fixed_size: $scratch, .sgpr_count: 48,
     .vgpr_count: 64, .wavefront_size: $wave_size, .max_flat_workgroup_size: 1024,
     .args: [{.offset: 0, .size: 8, .value_kind: global_buffer, .address_space: global}]}
"""


def _source(machine, bodies):
    wide = machine.wave_size == 64
    words = {
        "B": "b64" if wide else "b32",
        "EXEC": "exec" if wide else "exec_lo",
        "VCC": "vcc" if wide else "vcc_lo",
        "MASK": "s[20:21]" if wide else "s20",
        "SPARE": SPARE,
        "wave32": int(not wide),
        "wave_size": machine.wave_size,
        "private_segment": "system_sgpr_private_segment_wavefront_offset"
        if machine in (CDNA2, RDNA2)
        else "enable_private_segment",
        "lds": LDS_BYTES,
        "scratch": SCRATCH_BYTES,
    }

    def filled(text, **more):
        return string.Template(text).substitute(words, **more)

    def transfers(form, first):
        rows = list(enumerate(REGISTERS))[first:]
        return "\n".join(f"v_or_b32 v8, {row * ROW}, v1\n" + form.format(at) for row, at in rows)

    loads = transfers("global_load_dword v{}, v8, s[4:5]", 0)
    stores = transfers("global_store_dword v8, v{}, s[4:5]", 6)
    text = "".join(
        filled(_KERNEL, name=name, body=filled(body), loads=loads, stores=stores)
        for name, body in bodies.items()
    )
    text += ".amdgpu_metadata\n---\namdhsa.version: [1, 2]\namdhsa.kernels:"
    text += "".join(filled(_METADATA, name=name) for name in bodies) + "...\n.end_amdgpu_metadata\n"
    if machine.target == "gfx1201":
        text = re.sub(r"s_waitcnt[^;\n]*", "s_wait_idle", text)
        text = text.replace("s_barrier\n", "s_barrier_signal -1\ns_barrier_wait -1\n")
        text = text.replace("<glc;sc0>", "th:TH_ATOMIC_RETURN scope:SCOPE_DEV")
    return re.sub(r"<([^<>;]*);([^<>]*)>", lambda match: match[1 if machine.rdna else 2], text)


def launch(machine, bodies, sources, blocks=1, env=None):
    """Run pieces by name. Returns the process, and for each the two 64-bit results by thread."""
    data = np.full((len(bodies), ROWS, THREADS), OLD, np.uint32)
    for rows, columns in zip(data, sources, strict=True):
        for number, column in enumerate(columns):
            rows[2 * number : 2 * number + 2] = np.array(column, np.uint64)[:, None].view("u4").T
    done, after = launch_on_rows(machine, bodies, data, blocks, env)
    after = after.astype(np.uint64)
    return done, (after[:, 6:10:2] | after[:, 7:10:2] << 32).tolist()


def assemble(machine, bodies, module, *, as_kermes=True, **descriptor):
    """Make a code object of pieces. Other keywords replace `.amdhsa_` directives' values."""
    text = _source(machine, bodies) + '.section .kermes.atomics,"",@progbits\n' * as_kermes
    for name, value in descriptor.items():
        text = re.sub(rf"(\.(amdhsa_)?{name}:?) \d+", rf"\1 {value}", text)
    source, file = module.with_suffix(".s"), module.with_suffix(".o")
    source.write_text(text)
    assembler = toolchain.program("llvm-mc"), "-triple=amdgcn-amd-amdhsa", "-filetype=obj"
    options = f"-mcpu={machine.target}", f"-mattr=+wavefrontsize{machine.wave_size}"
    harness.run(*assembler, *options, source, "-o", file, check=True)
    harness.run(toolchain.program("ld.lld"), "-shared", file, "-o", module, check=True)
    return module


def run_module(machine, module, kernels, data, blocks=1, env=None, threads=THREADS):
    """Run each kernel on its own rows of words. Returns the process, and the rows afterwards."""
    file = module.with_suffix(".data")
    data.tofile(file)
    launcher = Path(__file__).with_name("launcher.py")
    env = {"KERMES_NO_AVX512": "" if machine.avx512 else "1", **(env or {})}
    arguments = launcher, toolkit.ensure(), module, file, threads, blocks, *kernels
    done = harness.run_on(machine.target, sys.executable, *arguments, env=env)
    return done, np.fromfile(file, np.uint32).reshape(data.shape)


def launch_on_rows(machine, bodies, data, blocks=1, env=None):
    """Assemble pieces, and run them as `run_module` does."""
    with tempfile.TemporaryDirectory() as folder:
        module = assemble(machine, bodies, Path(folder, "code.co"))
        return run_module(machine, module, bodies, data, blocks, env)


def scalar_body(text):
    """Runs once for each lane, on s[22:23] and s[24:25], into s[28:29]. Bit 0 of v6 is SCC."""
    reads = "\n".join(f"v_readlane_b32 s{20 + n}, v{n}, m0" for n in range(2, 7))
    writes = "\n".join(f"v_writelane_b32 v{10 + n}, s{28 + n}, m0" for n in range(3))
    return f"""/* {text} */ s_mov_b32 m0, 0
        1: {reads}
        s_mov_b64 s[28:29], s[24:25]
        s_bitcmp1_b32 s26, 0
        {text}
        s_cselect_b32 s30, 1, 0
        {writes}
        s_add_u32 m0, m0, 1
        s_cmp_lt_u32 m0, $wave_size
        s_cbranch_scc1 1b"""


class Suite:
    """Cases that run together, once on each machine."""

    def __init__(self):
        self.cases = []

    def add(self, body, sources, check, only=None):
        """`check(machine, results, second_results)` asserts. `only` is a kind of machine."""
        self.cases.append((body, sources, check, only))

    @functools.cache  # noqa: B019 (a suite lives as long as its module)
    def _results(self, machine):
        cases = {f"case{n}": case for n, case in enumerate(self.cases) if _runs(case, machine)}
        bodies = {name: case[0] for name, case in cases.items()}
        done, results = launch(machine, bodies, [case[1] for case in cases.values()])
        return done, dict(zip(cases, results, strict=True))

    def as_test(self):
        """A test function with one parameter set for each case and machine."""
        parameters = [
            pytest.param(machine, number, id=f"{machine}-{' '.join(case[0].split())[:70]}")
            for machine in (*MACHINES, *SPECIALISTS)
            for number, case in enumerate(self.cases)
            if _runs(case, machine)
        ]

        @pytest.mark.parametrize("machine, number", parameters)
        def test(machine, number):
            done, results = self._results(machine)
            assert done.returncode == 0, done.stderr
            self.cases[number][2](machine, *results[f"case{number}"])

        return test


def _runs(case, machine):
    if machine in SPECIALISTS or case[3] in SPECIALISTS:
        return machine == case[3]
    return case[3] is None or case[3].rdna == machine.rdna
