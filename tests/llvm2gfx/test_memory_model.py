"""Waits and cache controls, against the tables of "Memory Model" in LLVM's AMDGPUUsage.

The software GPU has no caches, so a missing one would pass every test that runs code. The tables
are those for GFX942 without TgSplit, and for GFX10-GFX11 in WGP mode.
"""

import re

import pytest

from tests.llvm2gfx.listing import disassemble

SCOPES = ("cta", "gpu", "sys")
TABLES = {
    "gfx942": {
        "load": {"cta": "load sc0", "gpu": "load sc1", "sys": "load sc0 sc1"},
        "store": {"cta": "store sc0", "gpu": "store sc1", "sys": "store sc0 sc1"},
        # sc0 asks for the old value.
        "update": {"cta": "atomic sc0", "gpu": "atomic sc0", "sys": "atomic sc0 sc1"},
        "release": {"cta": [], "gpu": ["wbl2 sc1", "vmcnt"], "sys": ["wbl2 sc0 sc1", "vmcnt"]},
        "acquire": {"cta": [], "gpu": ["inv sc1"], "sys": ["inv sc0 sc1"]},
    },
    "gfx1100": {
        "load": dict.fromkeys(SCOPES, "load glc"),
        "store": dict.fromkeys(SCOPES, "store"),
        "update": dict.fromkeys(SCOPES, "atomic glc"),
        "release": {scope: ["vscnt"] for scope in SCOPES},
        "acquire": {
            "cta": ["gl0_inv"],
            "gpu": ["gl1_inv", "gl0_inv"],
            "sys": ["gl1_inv", "gl0_inv"],
        },
    },
}
SUFFIXES = {"cta": "_block", "gpu": "", "sys": "_system"}


def cases(scope, table):
    """Name, body and the expected events. `q` takes plain accesses around the one under test."""
    load, store, update, release, acquire = (table[row][scope] for row in table)

    def ptx(text):
        return f'asm volatile("{text};" : "+r"(t) : "l"(p + t) : "memory");'

    before, after = "q[t] = 1;", "q[threadIdx.x + 999] = t;"
    loaded = ["vmcnt", *acquire, "store"]
    around = f"{before} %s q[t + 999] = p[t];"
    fenced = ["store", *release, *acquire, "load", "vmcnt", "store"]
    yield "load", ptx(f"ld.relaxed.{scope}.global.u32 %0, [%1]") + after, [load, "vmcnt", "store"]
    yield "acquire", ptx(f"ld.acquire.{scope}.global.u32 %0, [%1]") + after, [load, *loaded]
    yield "store", before + ptx(f"st.relaxed.{scope}.global.u32 [%1], %0"), ["store", store]
    yield (
        "release",
        before + ptx(f"st.release.{scope}.global.u32 [%1], %0"),
        ["store", *release, store],
    )
    yield (
        "update",
        before + ptx(f"atom.acq_rel.{scope}.global.exch.b32 %0, [%1], %0") + after,
        ["store", *release, update, *loaded],
    )
    yield "add", f"t = atomicAdd{SUFFIXES[scope]}(p + t, 5); {after}", [update, "vmcnt", "store"]
    yield "threadfence", around % f"__threadfence{SUFFIXES[scope]}();", fenced
    for form in ("fence.sc", "fence.acq_rel", "membar"):
        name = "gl" if (form, scope) == ("membar", "gpu") else scope
        yield form.replace(".", "_"), around % f'asm volatile("{form}.{name};");', fenced
    if scope == "cta":
        barrier = ["store", *release, "barrier", *acquire, "load", "vmcnt", "store"]
        yield "barrier", around % "__syncthreads();", barrier


def events(code):
    for instruction in code:
        bits = re.findall(r" (sc0|sc1|glc|dlc|slc|nt)\b", instruction)
        if access := re.match(r"(?:global|flat)_(load|store|atomic)|buffer_(\w+)", instruction):
            yield " ".join([access[1] or access[2], *bits])
        elif wait := re.match(
            r"s_waitcnt.*(vmcnt)\(0\)|s_waitcnt_(vscnt)|s_(barrier)", instruction
        ):
            yield wait[wait.lastindex]


@pytest.fixture(scope="module")
def code(tmp_path_factory):
    table = TABLES["gfx942"]
    kernels = {f"{name}_{s}": body for s in SCOPES for name, body, _ in cases(s, table)}
    kernels["float_add"] = "atomicAdd((float*)p + t, 1.0f);"
    return disassemble(kernels, tmp_path_factory.mktemp("model"), [*TABLES, "gfx90a", "gfx1201"])


@pytest.mark.parametrize("scope", SCOPES)
def test_waits_and_cache_bits(code, target, scope):
    expected = {name: wanted for name, _, wanted in cases(scope, TABLES[target])}
    assert {name: list(events(code[target, f"{name}_{scope}"])) for name in expected} == expected


@pytest.mark.parametrize(
    "chip, native", [("gfx90a", False), ("gfx1100", False), ("gfx942", True), ("gfx1201", True)]
)
def test_float_adds_are_native_only_where_that_is_right_for_host_memory(code, chip, native):
    assert any("atomic_add_f32" in instruction for instruction in code[chip, "float_add"]) == native
