"""What portable bitcode may call: ptx2llvm emits these, and llvm2gfx lowers them per target.

Stored programs hold portable bitcode, so a released name keeps its meaning. Besides these, the
bitcode may use LLVM's target-neutral intrinsics, ROCm's `__ocml_*` functions, `vprintf`,
`__assertfail`, `malloc`, `__nv_aligned_device_malloc` and `free`. Address spaces are NVPTX's, and
atomic scopes are those of `SCOPES`.
"""

from typing import NamedTuple

PREFIX = "__kermes_"
GLOBAL, SHARED, CONSTANT, LOCAL = 1, 3, 4, 5

SCOPES = {"cta": "block", "cluster": "device", "gpu": "device", "sys": ""}
"""The LLVM `syncscope` for each PTX scope."""

MANAGED = "kermes.managed"
"""The section of a __managed__ variable. Its storage is the host's."""
ARCHITECTURE = "kermes-architecture"
"""A kernel's attribute: the `compute_NN` that its source was compiled as."""
KEEP_LINES = "kermes.lineinfo"
"""A module flag: code objects keep their line tables."""
DEBUG = "kermes.debug"
"""A module flag: optimise lightly."""


class Primitive(NamedTuple):
    """A function with LLVM types. A `pure` one gives one thread the same result every time."""

    symbol: str
    result: str
    parameters: tuple[str, ...]
    pure: bool
    doc: str


PRIMITIVES: dict[str, Primitive] = {}


def _declare(name: str, signature: str, doc: str, *, pure: bool = False) -> None:
    assert name not in PRIMITIVES, f"{name} is declared twice"
    parameters, result = signature.split("->")
    PRIMITIVES[name] = Primitive(PREFIX + name, result.strip(), (*parameters.split(),), pure, doc)


for _register in ("tid", "ntid", "ctaid", "nctaid"):
    for _axis in "xyz":
        _declare(f"{_register}_{_axis}", "-> i32", f"%{_register}.{_axis}", pure=True)
for _register in ("laneid", "warpid", "nwarpid", "nsmid", "dynamic_smem_size", "total_smem_size"):
    _declare(_register, "-> i32", f"%{_register}", pure=True)
_declare("gridid", "-> i64", "%gridid", pure=True)
_declare("smid", "-> i32", "%smid")
_declare("clock64", "-> i64", "%clock64")
_declare("globaltimer", "-> i64", "Nanoseconds, at a constant rate.")

# The first operand of a warp primitive is PTX's `membermask`.
_declare("active_mask", "-> i32", "The lanes of this warp that are executing the call.")
_declare("sync_warp", "i32 -> void", "Wait for the members, and order their memory accesses.")
_declare("ballot", "i32 i1 -> i32", "A bit for each member whose predicate is true.")
_declare("shuffle", "i32 i32 i32 -> i32", "(members, value, lane): that lane's value; lane < 32.")
# Parts of `.aligned` instructions, which all the lanes of a warp execute at one place.
_declare("aligned_sync", "i32 -> void", "`sync_warp`, where no other call can pair with this one.")
_declare("aligned_shuffle", "i32 i32 i32 -> i32", "`shuffle`, likewise.")

# A barrier's operands are its number and its thread count, where 0 means the whole block.
_declare("barrier", "i32 i32 -> void", "Arrive at a barrier and wait, ordering memory accesses.")
_declare("barrier_arrive", "i32 i32 -> void", "Arrive at a barrier and go on.")
_declare("barrier_count", "i32 i32 i1 -> i32", "A barrier that counts true predicates.")

# In a cooperative launch, one thread of each block may arrive for it, and then wait for the rest.
_declare("is_cooperative", "-> i1", "Whether all blocks of the grid run at once.", pure=True)
_declare("grid_arrive", "-> i32", "Arrive at the grid's barrier, and give a value to wait with.")
_declare("grid_wait", "i32 -> void", "Wait until every block has arrived.")

# The device runtime. Its state is a `DeviceRuntime` (runtime_shim/include/kermes/launch_pool.h).
_declare("device_runtime", "-> ptr", "The state, for questions.", pure=True)
_declare("launch_pool", "-> ptr", "The state, for launches. It marks a parent kernel.", pure=True)
_declare("kernel_table", "-> ptr", "A kernel's address is this plus its number.", pure=True)
_declare("last_error", "-> ptr", "This thread's last error: an i16 that starts as 0.", pure=True)

_declare("exit", "-> void", "End this thread.")
_declare("trap", "-> void", "Fail the launch.")
_declare("error", "ptr -> void", "Fail the build with this text, unless the call is dead code.")
_declare("sleep", "i32 -> void", "Pause for at most twice this many nanoseconds.")
_declare("is_shared", "ptr -> i1", "Whether a generic address is in shared memory.", pure=True)
_declare("is_local", "ptr -> i1", "Whether a generic address is in local memory.", pure=True)

# Textures and surfaces. An object is the address of an `Image` (kermes/include/kermes/images.h).
# A shape is a constant: the number of axes, or 0 for a cubemap. An i128 is four 32-bit channels.
_AT = "i64 i32 i32 float float float i32 i32 i32"  # object, shape, layer, position, texel offset
_declare("texture_sample", f"{_AT} float -> i128", "Read a texture, at this mipmap level.")
_declare("texture_gather", f"{_AT} i32 -> i128", "This channel of four neighbours, as in tld4.")
_declare(
    "texture_fetch",
    "i64 i32 i32 i32 i32 i32 i32 -> i128",
    "(object, shape, layer, x, y, z, level): one texel, by its index.",
)
_declare(
    "texture_level",
    "i64 i32 float float float float float float -> float",
    "(object, shape, position, step): the mipmap level at which the step is one texel long.",
)
_declare(
    "surface_address",
    "i64 i32 i32 i32 i32 i32 -> i64",
    "(object, cudaSurfaceBoundaryMode, byte, row, slice, size): where to access, or 0 for nowhere.",
)
_declare("surface_store", "i64 i64 i32 i32 i32 i32 -> void", "(object, address, channels): sust.p")
_declare("image_size", "i64 i32 i32 -> i32", "(object, axis, level): the number of texels.")
_declare("image_addr_mode", "i64 i32 -> i32", "(object, axis): txq.addr_mode")
for _query in (
    *("channel_data_type", "channel_order", "array_size", "num_mipmap_levels", "memory_layout"),
    *("normalized_coords", "filter_mode", "texel_bytes", "is_signed", "is_texref", "is_surfref"),
):
    _declare(f"image_{_query}", "i64 -> i32", f"An object's {_query}, as PTX numbers it.")

# Arithmetic that AMD has instructions for, and that plain IR does not reach.
_declare(
    "permute_bytes",
    "i32 i32 i32 -> i32",
    "(lo, hi, selectors): each byte of `selectors`, below 8, picks a byte of hi:lo.",
    pure=True,
)
for _kind in ("s32", "u32"):
    _declare(f"dot4_{_kind}", "i32 i32 i32 -> i32", f"dp4a.{_kind}.{_kind}", pure=True)
    _declare(f"bit_field_{_kind}", "i32 i32 i32 -> i32", "bfe, with counts below 32.", pure=True)
for _function in ("rcp", "sqrt", "rsqrt", "ex2", "lg2"):
    _declare(f"approximate_{_function}", "float -> float", "1 ulp; flushes subnormals.", pure=True)
for _function in ("sin", "cos"):
    _declare(f"approximate_{_function}", "float -> float", "Of radians.", pure=True)
for _rounding in ("rz", "rm", "rp"):
    for _kind, _held_as in (("f32", "float"), ("f64", "double")):
        _signature = f"{_held_as} {_held_as} {_held_as} -> {_held_as}"
        _declare(f"fma_{_rounding}_{_kind}", _signature, f"fma.{_rounding}.{_kind}", pure=True)


def _declare_product(types: str, shape: str, factor: str, total: str, totals: int) -> None:
    factors = 2 if factor == "double" else 6
    signature = f"{f'{factor} ' * factors}{f'{total} ' * totals}-> <{totals} x {total}>"
    _declare(f"mma_{types}", signature, f"mma.sync.aligned.{shape}.row.col")


# A warp's matrix product, A * B + C, which all its 32 lanes call at the same place. The operands
# are the registers of A, B and C in PTX's order and fragment layout, and the result holds D's.
# Integers wrap. The order of a float sum is not defined, and tf32's low 13 bits are ignored.
_declare_product("f16", "m16n8k16", "i32", "float", 4)
_declare_product("f16_f16", "m16n8k16", "i32", "i32", 2)  # Sums in f32, and rounds once.
_declare_product("bf16", "m16n8k16", "i32", "float", 4)
_declare_product("tf32", "m16n8k8", "i32", "float", 4)
_declare_product("f64", "m8n8k4", "double", "double", 2)
for _left in "su":
    for _right in "su":
        _declare_product(f"{_left}8_{_right}8", "m16n8k32", "i32", "i32", 4)
        _declare_product(f"{_left}4_{_right}4", "m16n8k64", "i32", "i32", 4)
for _kind in ("and", "xor"):
    _declare_product(f"b1_{_kind}", "m16n8k256", "i32", "i32", 4)
# Likewise called by a whole warp, whose accesses to memory it orders. The operand is the address of
# a row in shared memory. The result starts with a register for each matrix, and the rest is poison.
for _form in ("x1", "x2", "x4", "x1.trans", "x2.trans", "x4.trans"):
    _name = f"ldmatrix_{_form.replace('.', '_')}"
    _declare(_name, "i32 -> <4 x i32>", f"ldmatrix.sync.aligned.m8n8.{_form}.shared.b16")
