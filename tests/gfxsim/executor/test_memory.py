"""Loads, stores and atomics in each memory, by each way of addressing it."""

import itertools
import math
import operator

from tests.gfxsim.executor.assembly import (
    CDNA,
    OLD,
    RDNA,
    RDNA2,
    RDNA4,
    SIZES,
    THREADS,
    Suite,
    span,
)
from tests.gfxsim.executor.reference import from_bits, operands, signed, to_bits

suite = Suite()
WAIT = "\ns_waitcnt vmcnt(0) lgkmcnt(0)\n<s_waitcnt_vscnt null, 0;>\ns_barrier\n"
APERTURE = "s_mov_b64 s[8:9], src_{}_base\nv_mov_b32 v15, s9\n"

# From a byte offset in v14: what makes the address, and the mnemonics' start and operands.
SPACES = {
    "global": ("s_add_u32 s8, s4, $SPARE\ns_addc_u32 s9, s5, 0\n", "global", "v14", ", s[8:9]"),
    "flat": (
        "v_add<_nc;>_u32 v14, $SPARE, v14\nv_mad_u64_u32 v[16:17], $MASK, v14, 1, s[4:5]\n",
        "flat",
        "v[16:17]",
        "",
    ),
    "lds": ("", "ds", "v14", ""),
    "flat lds": (APERTURE.format("shared"), "flat", "v[14:15]", ""),
}
# The slot that a thread loads from: instructions that turn v0 into it, and the same in Python.
PATTERNS = {
    "v_mov_b32 v14, v0": lambda thread: thread,
    "v_and_b32 v14, 0xf0, v0": lambda thread: thread & 0xF0,
    "v_xor_b32 v14, 0x47, v0": lambda thread: thread ^ 0x47,
}


def transfer(space, size, pattern, only=None):
    prepare, family, address, base = SPACES[space]
    if family == "ds":
        store, load = f"ds_write_b{8 * size}", f"ds_read_{'ib'[size > 2]}{8 * size}"
    else:
        store, load = (
            f"{family}_store_{SIZES[size]}",
            f"{family}_load_{'s' * (size < 4)}{SIZES[size]}",
        )
    body = f"""/* {space} {size} {pattern} */ v_mul_u32_u24 v14, {size}, v0
        {prepare}{store} {address}, {span(2, size)}{base} offset:16 {WAIT}
        {pattern}
        v_mul_u32_u24 v14, {size}, v14
        {prepare}{load} {span(10, size)}, {address}{base} offset:16"""
    a, b = sources = operands(["u64"] * 2, body)

    def check(machine, low, high):
        for thread in range(THREADS):
            slot, written = PATTERNS[pattern](thread), 1 << max(32, 8 * size)
            expected = signed(b[slot] << 64 | a[slot], 8 * size) % written
            expected += int(f"{OLD:x}" * 4, 16) // written * written
            assert high[thread] << 64 | low[thread] == expected

    suite.add(body, sources, check, only)


for arguments in itertools.product(SPACES, SIZES, PATTERNS):
    transfer(*arguments)
for space, machine in itertools.product(SPACES, (RDNA2, RDNA4)):
    transfer(space, 12, "v_xor_b32 v14, 0x47, v0", machine)


def own(body, expected, only=None):
    """Add a case in which each thread's first result depends on its own sources."""
    sources = operands(["u64"] * 3, body)

    def check(machine, results, _):
        assert results == [expected(*words) % 2**64 for words in zip(*sources, strict=True)]

    suite.add(body, sources, check, only)


HIGH = OLD << 32
own(
    f"""s_mov_b32 s8, 8
    scratch_store_dwordx4 off, v[2:5], s8 offset:8 {WAIT}
    v_and_b32 v14, 8, v6
    scratch_load_dwordx2 v[10:11], v14, off offset:16""",
    lambda a, b, c: b if c & 8 else a,
)
own(
    f"""{APERTURE.format("private")}v_mov_b32 v14, 24
    flat_store_dwordx2 v[14:15], v[2:3] {WAIT}
    scratch_load_ushort v10, v14, off offset:5""",
    lambda a, b, c: HIGH | a >> 40 & 0xFFFF,
)
for machine, kept in ((RDNA, OLD), (CDNA, 0)):  # with ECC, a load writes its whole register
    own(
        f"ds_write_b16_d16_hi v1, v2 {WAIT} ds_read_i8_d16_hi v10, v1\nds_read_u16_d16 v11, v1",
        lambda a, b, c, kept=kept: (
            (kept & 0xFFFF | signed(a >> 16, 8) % 65536 << 16)
            | (kept & 0xFFFF0000 | a >> 16 & 0xFFFF) << 32
        ),
        machine,
    )
own(
    f"""ds_write2st64_b32 v1, v2, v4 offset0:4 offset1:0 {WAIT}
    v_mov_b32 v10, v1
    ds_read2st64_b32 v[10:11], v10 offset0:0 offset1:4""",
    lambda a, b, c: b % 2**32 | a << 32,
)
own(
    f"""v_lshlrev_b32 v14, 4, v0
    ds_write2_b64 v14, v[2:3], v[4:5] offset0:1 offset1:0 {WAIT}
    ds_read2_b32 v[10:11], v14 offset0:3 offset1:0""",
    lambda a, b, c: a >> 32 | b << 32,
)

own(
    f"""s_mov_b32 s8, 40
    v_mov_b32 v14, 8
    scratch_store_b64 v14, v[2:3], s8 offset:-16 th:TH_STORE_NT {WAIT}
    scratch_load_b64 v[10:11], off, off offset:32 th:TH_LOAD_LU scope:SCOPE_SE""",
    lambda a, b, c: a,
    RDNA4,
)


def scalar_load(kind, offset):
    """The buffer starts with the first source of each thread, and s[30:31] ends up in v[10:11]."""
    sources = operands(["u32"], kind)
    memory = b"".join((word % 2**32).to_bytes(4, "little") for word in sources[0])
    size = int(kind[1:]) // 8
    value = int.from_bytes(memory[offset:][:size], "little", signed=kind[0] == "i")
    expected = value >> 32 if size > 4 else value % 2**32
    body = f"""s_mov_b32 s8, {offset + 4}
        s_mov_b32 s31, 0
        s_load_{kind} {"s[28:30]" if size > 4 else "s30"}, s[4:5], s8 offset:-4 {WAIT}
        v_mov_b32 v10, {"s29" if size > 4 else "s30"}
        v_mov_b32 v11, {"s30" if size > 4 else "s31"}"""

    def check(machine, results, _):
        assert results == [expected] * THREADS

    suite.add(f"/* s_load_{kind} {offset} */ {body}", sources, check, RDNA4)


for offset in (1, 2, 3, 7):
    for kind in ("u8", "i8", "u16", "i16"):
        scalar_load(kind, offset * int(kind[1:]) // 8)
scalar_load("b96", 20)


def atomic(name, lds_name, bits, update, only=None):
    """Each thread has a word of its own, which starts as its first source."""
    data = "v4" if bits == 32 else "v[4:5]"
    old = "v12" if bits == 32 else "v[12:13]"
    for space, operation in [
        ("global", f"global_atomic_{name} {old}, v14, {data}, s[8:9] <glc;sc0>"),
        ("lds", f"ds_{lds_name} {old}, v14, {data}"),
    ]:
        prepare, family, address, base = SPACES[space]
        store, load = (
            ("write_b64", "read_b64") if space == "lds" else ("store_dwordx2", "load_dwordx2")
        )
        body = f"""/* {operation} */ v_lshlrev_b32 v14, 3, v0
            {prepare}{family}_{store} {address}, v[2:3]{base} {WAIT}{operation} {WAIT}
            {family}_{load} v[10:11], {address}{base}"""
        sources = operands([f"{'f' if '_f' in lds_name else 'u'}{bits}"] * 2, body)

        def check(machine, new, returned, sources=sources):
            for thread, (a, b) in enumerate(zip(*sources, strict=True)):
                a, b = a % 2**bits, b % 2**bits
                assert returned[thread] % 2**bits == a
                assert update(a, b) is None or (new[thread] - update(a, b)) % 2**bits == 0

        suite.add(body, sources, check, only)


def float_sum(bits):
    def update(a, b):
        total = from_bits(a, bits) + from_bits(b, bits)
        return to_bits(total, bits) if abs(total) > 1e-30 else None

    return update


for bits, suffix in ((32, ""), (64, "_x2")):
    for name, lds_name, update in [
        ("add", "add_rtn_u", operator.add),
        ("sub", "sub_rtn_u", operator.sub),
        ("and", "and_rtn_b", operator.and_),
        ("or", "or_rtn_b", operator.or_),
        ("xor", "xor_rtn_b", operator.xor),
        ("swap", "wrxchg_rtn_b", lambda old, new: new),
        ("umin", "min_rtn_u", min),
        ("smax", "max_rtn_i", lambda a, b, bits=bits: max(signed(a, bits), signed(b, bits))),
        ("inc", "inc_rtn_u", lambda old, last: 0 if old >= last else old + 1),
        ("dec", "dec_rtn_u", lambda old, last: last if old == 0 or old > last else old - 1),
    ]:
        atomic(name + suffix, f"{lds_name}{bits}", bits, update)
atomic("add_f32", "add_rtn_f32", 32, float_sum(32))
atomic("add_f64", "add_rtn_f64", 64, float_sum(64), CDNA)
atomic("cond_sub_u32", "cond_sub_rtn_u32", 32, lambda a, b: a - b if a >= b else a, RDNA4)
atomic("sub_clamp_u32", "sub_clamp_rtn_u32", 32, lambda a, b: max(a - b, 0), RDNA4)


def float_choice(choose, bits):
    def update(*words):
        numbers = [word for word in words if not math.isnan(from_bits(word, bits))]
        return choose(numbers, key=lambda word: (from_bits(word, bits), -word), default=None)

    return update


for choose in (min, max):
    name = choose.__name__
    atomic(f"{name}_num_f32", f"{name}_num_rtn_f32", 32, float_choice(choose, 32), RDNA4)
    atomic(f"f{name}_x2", f"{name}_rtn_f64", 64, float_choice(choose, 64), RDNA2)

# The generations take the new and the expected value in opposite orders.
own(
    f"""v_and_b32 v2, 1, v2
    v_and_b32 v6, 1, v6
    ds_write_b32 v1, v2
    ds_<cmpstore_b32 v1, v4, v6;cmpst_b32 v1, v6, v4> {WAIT}
    ds_read_b32 v10, v1""",
    lambda a, b, c: HIGH | (b % 2**32 if a % 2 == c % 2 else a % 2),
)


def _check_tickets(machine, tickets, _):
    assert sorted((ticket - OLD) % 2**32 for ticket in tickets) == list(range(THREADS))


suite.add(
    "v_mov_b32 v14, $SPARE\nv_mov_b32 v15, 1\nglobal_atomic_add v10, v14, v15, s[4:5] <glc;sc0>",
    [],
    _check_tickets,
)

test_memory_instruction = suite.as_test()
