"""Which kernels are scheduled in software, and which shuffles are cheap."""
# ruff: noqa: E501

import pytest

from tests import harness
from tests.llvm2gfx.listing import disassemble, scheduled_kernels

SUM = "for (int d = 16; d; d /= 2) v += __shfl_xor_sync(~0u, v, d);"
TURN = "s[t] = v; __syncthreads(); v += s[t ^ 33]; __syncthreads();"
WARP_POLL = "while (__any_sync(~0u, ((volatile int*)p)[t] == 0)) continue;"
LOAD = 'asm volatile("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%1];" : "=r"(v) : "r"(v));'
NEVER, ON_WAVE64, ALWAYS = set(), {"gfx942"}, {"gfx942", "gfx1100"}
GUARDED = {f"{target} if parted" for target in ALWAYS}
SCHEDULED = {
    "barrier_in_loop": (f"for (int i = 0; i < n; i++) {{ {TURN} }}", NEVER),
    "barrier_under_block_test": (f"if (p[blockIdx.x] > n) {{ {TURN} }}", NEVER),
    "paths_share_a_join": (f"int m = s[0]; if (n) {{ __syncthreads(); m = s[1]; }} else if (!t) atomicAdd(p, m); if (m > 9) {{ {TURN} }}", NEVER),
    "early_return": (f"if (t >= n) return; {TURN}", NEVER),
    "tree": ("for (int d = blockDim.x / 2; d; d /= 2) { if (t < d) s[t] += s[t + d]; __syncthreads(); } v = s[0];", NEVER),
    "until_block_agrees": ("while (__syncthreads_or(v < n)) v += p[v];", NEVER),
    "block_work_queue": ("for (;;) { if (!t) s[0] = atomicAdd(p, 1); __syncthreads(); if (s[0] > n) break; v++; __syncthreads(); }", NEVER),
    "assertion_before_barrier": (f"assert(v); {TURN}", NEVER),
    "first_warp_reduces": (f"{SUM} s[t / 32] = v; __syncthreads(); if (t < 32) {{ v = s[t]; {SUM} }}", NEVER),
    "warps_specialise": (f"if (t / 32 % 2) {{ {SUM} }} else v = __shfl_up_sync(~0u, v, 1);", NEVER),
    "rows_under_bounds": (f"for (int i = t; i < n; i += blockDim.x) {{ {SUM} }}", NEVER),
    "active_lanes": ("if (v) v = __shfl_sync(__activemask(), v, 3); else v = __shfl_sync(__activemask(), n, t);", NEVER),
    "float_maximum": ("float x = v, *a = (float*)p + t; int old = *(int*)a, seen; do { seen = old; old = atomicCAS((int*)a, seen, __float_as_int(fmaxf(x, __int_as_float(seen)))); } while (old != seen);", NEVER),
    "early_out_maximum": ("int old = p[t], seen; while (v > old) { seen = old; old = atomicCAS(p + t, seen, v); if (old == seen) break; }", NEVER),
    "redux": ("v = __reduce_add_sync(~0u, v) + __reduce_min_sync(p[9 + t], v);", NEVER),
    "histogram": ("for (int i = t; i < n; i += blockDim.x) atomicAdd(p + p[i], 1);", NEVER),
    "everyone_polls": ("while (*(volatile int*)p == 0) continue;", NEVER),
    "polls_before_barrier": ("if (t == 0) while (*(volatile int*)p == 0) continue; __syncthreads();", NEVER),
    "first_warp_looks_back": (f"if (t / 32 == 0) {{ {WARP_POLL} s[t] = v; }} __syncthreads(); v = s[3];", NEVER),
    "two_warps_look_back": (f"if (t < 64) {{ {WARP_POLL} s[t] = v; }} __syncthreads(); v = s[3];", ON_WAVE64),
    "rows_look_back": (f"if (t < 32) {{ {WARP_POLL} s[t] = threadIdx.y; }} __syncthreads(); v = s[3];", ON_WAVE64),
    "second_warp_answers": (f"if (t < 32) {{ {WARP_POLL} }} else p[t - 32] = 1; __syncthreads();", ALWAYS),
    "warp_polls": (WARP_POLL, ON_WAVE64),
    "one_thread_polls": (f"if (t == 0) while (*(volatile int*)p == 0) continue; {TURN}", ALWAYS),
    "lock": ("while (atomicCAS(p, 0, 1)) continue; p[1]++; atomicExch(p, 0);", ALWAYS),
    "lock_bit": ("for (int old = 0, seen = 1; old != seen;) seen = old & ~1, old = atomicCAS(p, seen, seen | 1);", ALWAYS),
    "barrier_in_both_arms": (f"if (v) {{ {TURN} }} else {{ __syncthreads(); v = s[3]; __syncthreads(); }}", ALWAYS),
    "counted_barrier": ('asm volatile("bar.sync 1, 64;");', ALWAYS),
    "bounded_rows_then_sum": (f"if (p[t + 1] < n) {{ {SUM} }} {SUM}", GUARDED),
    "rows_between_barriers": (f"for (int i = 0; i < n; i++) {{ {TURN} for (int r = t / 32; r < n; r += 4) if (p[t + r]) {{ {SUM} }} }}", GUARDED),
    "voters_only": (f"unsigned m = __ballot_sync(~0u, v > n); if (v > n) v = __shfl_sync(m, v, 3); {SUM}", NEVER),
    "matches": (f"v = __match_any_sync(~0u, v); v += __match_any_sync(p[9 + t], v); {SUM}", NEVER),
    "fenced_walk": ("for (int i = t; p[p[i]]; i += n) __threadfence();", NEVER),
    "fenced_ring": ("for (int i = t; !p[i % n]; i++) __threadfence();", ALWAYS),
    "half_warp_reduces": (f"if (t < 16) {{ {SUM} }} {TURN} {SUM}", NEVER),
    "lane_zero_stores": (f"for (int i = 0; i < n; i++) {{ {SUM} if (t % 32 == 0) p[i] = v; }}", NEVER),
    "lagging_half": ("if (t % 32 < 16) v = __shfl_sync(~0u, v, 20); v += __shfl_sync(~0u, v, 3);", GUARDED),
    "waits_and_exits": ("if (t == 0) { while (*(volatile int*)p == 0) continue; return; }", ALWAYS),
    "polls_into_array": ("int seen[40] = {}; do seen[n] = ((volatile int*)p)[t]; while (!seen[v]);", ALWAYS),
    "shuffle_in_both_arms": ("if (v) v = __shfl_sync(~0u, v, 3); else v = __shfl_sync(~0u, n, t);", ALWAYS),
    "matrix_in_both_arms": (f"if (threadIdx.y) {{ {LOAD} v++; }} else {{ v *= n; {LOAD} }} {LOAD}", NEVER),
    "matrix_between_sums": (f"if (threadIdx.y) {{ {SUM} }} {LOAD} {SUM}", NEVER),
    "matrix_keeps_loop_whole": (f"for (int i = t; i < n; i += 64) {{ {SUM} {LOAD} }} {SUM}", NEVER),
    "matrix_may_be_skipped": (f"if (p[t + 1]) {{ {SUM} if (n) {{ {LOAD} }} }} {SUM}", GUARDED),
    "matrix_keeps_warps_whole": (f"if (threadIdx.y) {{ {TURN} {LOAD} }} else {{ {TURN} }}", ON_WAVE64),
    "matrix_under_loaded_bound": (f"for (int i = 0; i < p[t]; i++) {{ {LOAD} }}", NEVER),
}  # fmt: skip
CHEAP = {
    "butterfly": SUM,
    "down": "for (int d = 16; d; d /= 2) v += __shfl_down_sync(~0u, v, d);",
    "scan": "for (int d = 1; d < 32; d *= 2) { int u = __shfl_up_sync(~0u, v, d); if (t % 32 >= d) v += u; }",
    "broadcast": "v = __shfl_sync(~0u, v, 5) + __shfl_sync(~0u, v, 2, 8);",
    "doubles": "double x = v; for (int d = 4; d; d /= 2) x += __shfl_down_sync(~0u, x, d, 8); v = x;",
}


def test_only_kernels_whose_lanes_wait_for_each_other_are_scheduled(tmp_path, monkeypatch):
    bodies = {name: body for name, (body, _) in SCHEDULED.items()}
    found = scheduled_kernels(bodies, tmp_path, monkeypatch)
    assert found == {name: where for name, (_, where) in SCHEDULED.items()}


def test_fixed_shuffles_need_no_bpermute(tmp_path):
    kernels = {name: f"int v = p[t]; {body} p[t] = v;" for name, body in CHEAP.items()}
    kernels["redux"] = "p[t] = __reduce_add_sync(~0u, p[t]);"
    code = disassemble(kernels, tmp_path, ["gfx906", "gfx942", "gfx1030", "gfx1100", "gfx1201"])
    uses = {key: " ".join(instructions) for key, instructions in code.items()}
    assert [key for key, text in uses.items() if "bpermute" in text and key[1] != "redux"] == []
    assert all("_dpp" in text for (_, name), text in uses.items() if name in ("butterfly", "redux"))
    assert "ds_" not in uses["gfx1100", "butterfly"]


def test_reductions_and_scans_stay_out_of_the_lds_unit(tmp_path):
    """In a block of whole rows, which is the code before the first `s_endpgm`."""
    kernels = {
        "down": f"int v = p[t]; {CHEAP['down']} if (t % 32 == 0) q[t] = v;",
        "scan": f"int v = p[t]; {CHEAP['scan']} p[t] = v;",
    }
    for (target, name), code in disassemble(kernels, tmp_path).items():
        usual = code[: code.index("s_endpgm")]
        crosses_rows = (target, name) == ("gfx942", "down")
        assert sum(line.startswith("ds_") for line in usual) == crosses_rows, usual
        assert sum(line.startswith("v_add") and "_dpp" in line for line in usual) >= 4, usual


def test_shared_memory_is_reached_by_its_own_widest_instructions(tmp_path):
    tile = "__shared__ unsigned s[256]; s[t] = p[t]; __syncthreads();"
    kernels = {
        "polled": f"{tile} volatile unsigned* v = s; v[t] += v[t ^ 1]; *(volatile unsigned*)q = *v;",
        "rows": f"{tile} unsigned* r = s + t / 16 * 4; p[t] = r[0] * r[1] + r[2] * r[3];",
    }
    for (_, name), code in disassemble(kernels, tmp_path).items():
        assert not any(line.startswith("flat_") for line in code), code
        assert name != "rows" or any("_b128 v" in line for line in code), code


@pytest.mark.parametrize(
    "function, message",
    [
        ("while (atomicCAS(p, 0, 1)) continue;", "a loop waits for another thread"),
        ("while (atomicCAS(p, 0, 1)) continue; p[1]++;", "a loop waits for another thread"),
        ("while (atomicExch(*(int**)p, 1)) continue; if (p[2]) **(int**)p = 0;", "a loop waits"),
        ("while (atomicAdd(p, 1)) continue; p[1]++;", "a loop waits for another thread"),
        ("while (!*(volatile int*)p) continue; p[1] = 2;", "a loop waits for another thread"),
        ('asm volatile("bar.sync 1, 64;");', "a barrier has a thread count"),
        ("__syncthreads();", "threads may part before a barrier"),
    ],
)
def test_what_cannot_be_scheduled_is_an_error(function, message, tmp_path):
    (tmp_path / "k.cu").write_text(
        f"__device__ void f(int* p) {{ {function} }} __device__ void g(int* p) {{ *p = 1; }}\n"
        "__device__ void (*table[])(int*) = {f, g}; __global__ void k(int* p) { table[threadIdx.x](p); }"
    )
    done = harness.nvcc("-c", "k.cu", cwd=tmp_path)
    assert done.returncode == 1
    assert done.stderr.startswith("k.cu:")
    assert message in done.stderr
