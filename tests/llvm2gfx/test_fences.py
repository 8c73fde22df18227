"""A fence waits for the stores of a loop's last turn, and for the write-back of the cache."""

import re

from tests.llvm2gfx.listing import disassemble

# Nothing is pending when the loop is entered, and both kinds of store are at its back edge.
LOOP = """__shared__ unsigned slots[64];
  unsigned turns = *q;
  #pragma unroll 1
  for (unsigned turn = 0; turn < turns; ++turn) {
    __syncthreads();
    p[t] = slots[t ^ 1];
    slots[t ^ 32] = turn;
  }"""
WAITS = {
    "gfx942": [r"lgkmcnt\(0\)"],
    "gfx1030": [r"lgkmcnt\(0\)", r"s_waitcnt_vscnt null, 0x0"],
    "gfx1100": [r"lgkmcnt\(0\)", r"s_waitcnt_vscnt null, 0x0"],
    "gfx1201": [r"dscnt 0x0", r"storecnt(_dscnt)? 0x0"],
}


def test_a_barrier_at_the_top_of_a_loop_waits_for_the_stores_at_its_end(tmp_path):
    listings = disassemble({"turns": LOOP}, tmp_path, targets=WAITS)
    for target, waits in WAITS.items():
        code = "\n".join(listings[target, "turns"])
        turn = re.split(r"s_c?branch.*", code[: code.index("s_barrier")])[-1]
        assert all(re.search(wait, turn) for wait in waits), code
        assert target != "gfx942" or "vmcnt" not in turn, "global accesses stay in order there"


def test_a_loop_that_stores_only_to_shared_memory_does_not_wait_for_global_stores(tmp_path):
    body = LOOP.replace("p[t] = slots[t ^ 1];", "t += slots[t ^ 1];") + "*p = t;"
    (lines,) = disassemble({"turns": body}, tmp_path, targets=["gfx1100"]).values()
    assert not any("vscnt" in line for line in lines), lines


IN_A_LOOP = "\n#pragma unroll 1\nfor (unsigned i = q[1]; i; i /= 2) {{ p[i * 64 + t] = i; {} }}"
RELEASE = "__NV_ATOMIC_RELEASE, __NV_THREAD_SCOPE_SYSTEM"
PUBLISHERS = {
    "fence": IN_A_LOOP.format("__threadfence_system(); atomicExch(q, i);"),
    "store": IN_A_LOOP.format(f"__nv_atomic_store_n(q, i, {RELEASE});"),
    "update": IN_A_LOOP.format(f"__nv_atomic_fetch_add(q, i, {RELEASE});"),
    "swap": IN_A_LOOP.format(
        'asm volatile("atom.acq_rel.sys.cas.b32 %0, [%1], 0, 1;" : "+r"(i) : "l"(q) : "memory");'
    ),
    "waited": "p[t] = 1; if (*(volatile unsigned*)q) __threadfence_system(), atomicExch(q, 0);",
}


def test_a_release_waits_for_its_write_back(tmp_path):
    """The sequence is that of "Memory Model GFX942" and "GFX90A" in LLVM's AMDGPUUsage."""
    listings = disassemble(PUBLISHERS, tmp_path, targets=("gfx90a", "gfx942"))
    for lines in listings.values():
        code = "\n".join(lines)
        (after,) = code.split("buffer_wbl2")[1:]
        assert "vmcnt(0)" in re.split("global_|flat_", after)[0], code


def test_a_relaxed_swap_does_not_wait_for_earlier_accesses(tmp_path):
    body = IN_A_LOOP.format("atomicCAS(q, 0, i);")
    (lines,) = disassemble({"swap": body}, tmp_path, targets=["gfx1100"]).values()
    assert not any("vscnt" in line for line in lines), lines
