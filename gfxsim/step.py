"""Handlers: the native functions that threaded code consists of, and what their emitters can use.

An instruction is decoded into steps. Each names a handler and gives it arguments, and a handler
ends by jumping to the next step's.
"""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from llvmlite import ir

from gfxsim import layout
from gfxsim.kinds import BF16, F16, F32, F64, I32, I64, MASK, U16, U32, U64, Kind, integer
from gfxsim.lanes import (
    Lanes,
    Number,
    concatenate,
    in_a_row,
    ir_constant,
    ir_type,
    rounded_to_odd,
    where,
)
from gfxsim.layout import FIELD, LANES, ROW, Stop

_I32, _I64 = ir.IntType(32), ir.IntType(64)
_HANDLER_TYPE = ir.FunctionType(_I32, [_I64, _I64])

HIGH_HALF = 2
"""Added to a 16-bit operand's offset, chooses bits 16 to 31."""
CLEAR_OTHER_HALF = 1
"""Added to a 16-bit destination's offset, zeroes the rest of the register."""


class Handler(NamedTuple):
    """`family` is the module that it is compiled with."""

    family: str
    emit: Callable[["Step"], None]


HANDLERS: dict[str, Handler] = {}


def add_handler(name: str, family: str, emit: Callable[["Step"], None]) -> None:
    """Declare a handler."""
    assert name not in HANDLERS, f"{name} is declared twice"
    HANDLERS[name] = Handler(family, emit)


def handler(emit: Callable[["Step"], None]) -> str:
    """Declare a handler, and stand for its name."""
    add_handler(emit.__name__, emit.__module__, emit)
    return emit.__name__


class Step:
    """The handler that is being emitted. Addresses are U64 scalars."""

    def __init__(self, module: Any, name: str) -> None:
        self.module = module
        function = self._handler_named(name)
        function.attributes.add("nounwind")
        self.ir = ir.IRBuilder(function.append_basic_block())
        self.wave, self.address = (Lanes(self, value, U64) for value in function.args)

    def _handler_named(self, name: str) -> Any:
        return self.module.globals.get(name) or ir.Function(self.module, _HANDLER_TYPE, name)

    # Values

    def constant(self, number: float, kind: Kind = U32, count: int = 1) -> Lanes:
        return Lanes(self, ir_constant(kind, count, number), kind)

    def lane_numbers(self, kind: Kind = U32, count: int = LANES) -> Lanes:
        """0, 1, 2 and so on."""
        return Lanes(self, ir.Constant(ir_type(kind, count), list(range(count))), kind)

    def table(self, data: bytes) -> Lanes:
        """The address of constant data."""
        contents = ir.Constant(ir.ArrayType(ir.IntType(8), len(data)), bytearray(data))
        variable = ir.GlobalVariable(self.module, contents.type, self.module.get_unique_name("t"))
        variable.initializer, variable.global_constant, variable.linkage = contents, True, "private"
        return Lanes(self, self.ir.ptrtoint(variable, _I64), U64)

    def intrinsic(self, name: str, result: Any, operands: Sequence[Any]) -> Any:
        """Call `llvm.NAME`. The parser completes the name from the types."""
        signature = ir.FunctionType(result, [operand.type for operand in operands])
        spelling = "".join(letter for letter in str(result) if letter.isalnum())
        full_name = f"llvm.{name}" if name.startswith("x86.") else f"llvm.{name}.{spelling}"
        function = self.module.globals.get(full_name)
        return self.ir.call(function or ir.Function(self.module, signature, full_name), operands)

    def call(self, field: str, *operands: Number) -> Lanes:
        """Call a function of the executor, which takes and returns 64-bit integers."""
        values = [self.wave.like(operand).astype(U64).value for operand in operands]
        function = self._function(self.get(field), ir.FunctionType(_I64, [_I64] * len(values)))
        self._leave_vector_code()
        return Lanes(self, self.ir.call(function, values), U64)

    def _function(self, address: Lanes, signature: Any) -> Any:
        pointer = ir.PointerType()
        pointer.pointee = signature  # llvmlite looks here for the callee's type
        return self.ir.inttoptr(address.value, pointer)

    def _assembly(self, text: str, constraints: str, *operands: Any) -> None:
        signature = ir.FunctionType(ir.VoidType(), [operand.type for operand in operands])
        self.ir.asm(signature, text, constraints, operands, side_effect=True)

    def _leave_vector_code(self) -> None:
        # SSE code is slow while the upper halves of vector registers are in use.
        clobbers = ",".join(f"~{{ymm{number}}}" for number in range(16))
        self._assembly("vzeroupper", clobbers)

    # Memory

    def pointer(self, address: Lanes) -> Any:
        return self.ir.inttoptr(address.value, ir.PointerType())

    def load(self, address: Lanes, kind: Kind, count: int = 1) -> Lanes:
        value = self.ir.load(self.pointer(address), align=1, typ=ir_type(kind, count))
        return Lanes(self, value, kind)

    def store(self, address: Lanes, value: Lanes) -> None:
        self.ir.store(value.value, self.pointer(address), align=1)

    def prefetch(self, address: Lanes) -> None:
        self._assembly("prefetcht0 ($0)", "r", address.value)

    def whole(self) -> None:
        """Keep the load or store just emitted from being split into smaller ones."""
        access = self.ir.block.instructions[-1]
        describe = access.descr

        def describe_volatile(parts: list[str]) -> None:  # llvmlite has no such option
            describe(parts)
            parts[-1] = parts[-1].replace(access.opname, f"{access.opname} volatile", 1)

        access.descr = describe_volatile

    def update_atomically(self, address: Lanes, kind: Kind, new: Callable[[Lanes], Lanes]) -> Lanes:
        """Replace an integer in memory by a function of it. Returns the old value."""
        pointer = self.pointer(address)
        retry, done = (self.ir.append_basic_block() for _ in range(2))
        self.ir.branch(retry)
        self.ir.position_at_end(retry)
        seen = self.ir.load_atomic(pointer, "monotonic", kind.bits // 8, typ=ir_type(kind, 1))
        old = Lanes(self, seen, kind)
        outcome = self.ir.cmpxchg(pointer, seen, new(old).value, "seq_cst")
        self.ir.cbranch(self.ir.extract_value(outcome, 1), done, retry)
        self.ir.position_at_end(done)
        return old

    def gather(self, base: Lanes, offsets: Lanes, kind: Kind) -> Lanes:
        """Each lane loads from its own offset in bytes."""
        addresses = offsets.astype(I32).astype(I64) + base
        pointers = self.ir.inttoptr(addresses.value, ir.VectorType(ir.PointerType(), offsets.count))
        zeros = ir_constant(kind, offsets.count, 0)
        operands = [pointers, ir_constant(MASK, offsets.count, 1), zeros]
        return Lanes(self, self.intrinsic("masked.gather", zeros.type, operands), kind)

    def permute(self, register: Lanes, lanes: Lanes) -> Lanes:
        """Each lane reads the one of a register's 32 that its lowest five bits name."""
        width = 16 if self.module.has_avx512 else 8
        parts = [self.load(register + 4 * first, U32, width) for first in range(0, LANES, width)]

        def from_parts(name: str, *operands: Lanes) -> Lanes:
            values = [operand.value for operand in operands]
            return Lanes(self, self.intrinsic(name, values[0].type, values), U32)

        def chosen(wanted: Lanes) -> Lanes:
            if self.module.has_avx512:
                return from_parts("x86.avx512.vpermi2var.d.512", parts[0], wanted, parts[1])
            a, b, c, d = (from_parts("x86.avx2.permd", part, wanted) for part in parts)
            even = (wanted & 8).eq(0)
            return where((wanted & 16).eq(0), where(even, a, b), where(even, c, d))

        firsts = range(0, LANES, width)
        return in_a_row([chosen(lanes.pick(range(first, first + width))) for first in firsts])

    # The wave and the step

    def get(self, field: str) -> Lanes:
        return self.load(self.wave + FIELD[field], integer(layout.FIELD_BITS[field]))

    def set(self, field: str, value: Number) -> None:
        kind = integer(layout.FIELD_BITS[field])
        self.store(self.wave + FIELD[field], self.constant(0, kind).like(value).astype(kind))

    def argument(self, index: int) -> Lanes:
        return self.load(self.address + (8 + 4 * index), I32)

    def register(self, index: int) -> Lanes:
        """The address of the register that an argument names."""
        return self.wave + self.argument(index).bits()

    def operand(self, index: int) -> Lanes:
        """The address of the register or constant that an argument names."""
        offset = self.argument(index)
        return where(offset < 0, self.address, self.wave) + offset

    def scalar(self, index: int, kind: Kind = U32) -> Lanes:
        return self.load(self.operand(index), kind)

    def active(self) -> Lanes:
        """The lanes that a vector step runs on, a bit for each. Argument 0 names them."""
        return self.load(self.register(0), U32)

    def rows(self, address: Lanes, kind: Kind, count: int = LANES) -> Lanes:
        """The lanes of a register, or of a pair of them."""
        low = self.load(address, U32, count)
        if kind.bits <= 32:
            return low.view(kind)
        high = self.load(address + ROW, U32, count)
        if count == 1:
            return concatenate(high, low).view(kind)
        in_turn = [lane + row * count for lane in range(count) for row in (0, 1)]
        return low.pick(in_turn, high).view(kind)

    def read(self, index: int, kind: Kind = U32) -> Lanes:
        """A vector operand."""
        if kind == MASK:
            return self.scalar(index).view(MASK)
        address = self.operand(index)
        if kind.bits == 16:
            whole = self.rows(address & ~HIGH_HALF, U32)
            raw = (whole >> (address & HIGH_HALF) * 8).astype(U16)
        else:
            raw = self.rows(address, integer(kind.bits))
        value = self.from_bits(raw, kind)
        value.raw, value.stored = raw, kind
        return value

    def from_bits(self, raw: Lanes, kind: Kind) -> Lanes:
        """The value that a register's bits stand for."""
        if kind == F16:
            return self.flush_f16(raw, "f16_input_mask").view(F16).astype(F32)
        return concatenate(raw, raw.like(0)).view(F32) if kind == BF16 else raw.view(kind)

    def to_bits(self, value: Lanes, kind: Kind) -> Lanes:
        """A value, converted, as a register's bits."""
        if kind not in (F16, BF16):
            return value.astype(kind).bits()
        single = rounded_to_odd(value) if value.kind == F64 else value.astype(F32)
        if kind == F16:
            return self.flush_f16(single.astype(F16).bits())
        bits = single.bits()
        nearest_even = bits + 0x7FFF + bits.field(16, 1)
        return (where(single.is_nan(), bits | 0x400000, nearest_even) >> 16).astype(U16)

    def flush_f16(self, bits: Lanes, mask: str = "f16_output_mask") -> Lanes:
        """The bits of halves, with subnormals flushed if MODE says so."""
        return where((bits & 0x7C00).eq(0), bits & self.get(mask), bits)

    def write(self, address: Lanes, value: Lanes, kind: Kind, active: Lanes) -> None:
        """Write a vector destination in the active lanes. A mask gets zeros in the others."""
        if kind == MASK:
            self.store(address, value.ballot() & active)
            return
        bits = self.to_bits(value, kind)
        if kind.bits == 16:
            shift = ((address & HIGH_HALF) * 8).astype(U32)
            kept = where((address & CLEAR_OTHER_HALF).ne(0), 0, ~(shift.like(0xFFFF) << shift))
            address &= ~(HIGH_HALF | CLEAR_OTHER_HALF)
            rows = [(self.rows(address, U32) & kept) | (bits.astype(U32) << shift)]
        else:
            rows = split_rows(bits.view(U32), kind.registers)
        self.write_rows(address, rows, active)

    def write_rows(self, address: Lanes, rows: list[Lanes], active: Lanes) -> None:
        """Write consecutive registers in the active lanes."""
        # A masked store would be three times slower on AVX2, and most waves are full.
        with self.ir.if_else(active.eq(-1).value, likely=True) as (full, partial):
            with full:
                for number, row in enumerate(rows):
                    self.store(address + number * ROW, row)
            with partial:
                for number, row in enumerate(rows):
                    old = self.rows(address + number * ROW, U32)
                    self.store(address + number * ROW, where(active.view(MASK), row, old))

    def use_float_mode(self, kind: Kind) -> None:
        """Make the CPU round and flush as MODE says for this format. Do so before any load."""
        wanted = "mxcsr_f32" if kind == F32 else "mxcsr_f64"
        with self.when(self.get(wanted).ne(self.get("mxcsr")), likely=False):
            self.set("mxcsr", self.get(wanted))
            self._assembly("vldmxcsr ($0)", "r,~{memory}", (self.wave + FIELD["mxcsr"]).value)

    # Control flow

    def when(self, condition: Lanes, likely: bool | None = None) -> Any:
        """A context whose code runs if a scalar condition holds."""
        return self.ir.if_then(condition.value, likely)

    @contextlib.contextmanager
    def each_bit(self, bits: Lanes) -> Iterator[Lanes]:
        """Loop over the ones of a scalar that is not 0. Yields each one's position."""
        with self._loop(bits, lambda left: left & (left - 1), lambda rest: rest.ne(0)) as left:
            yield left.intrinsic("cttz", flag=True).astype(U64)

    def repeat(self, count: Lanes) -> contextlib.AbstractContextManager[Lanes]:
        """Loop so many times, at least once. Yields 0, 1, 2 and so on."""
        return self._loop(count.like(0), lambda number: number + 1, lambda number: number < count)

    @contextlib.contextmanager
    def _loop(
        self, first: Lanes, advance: Callable[[Lanes], Lanes], goes_on: Callable[[Lanes], Lanes]
    ) -> Iterator[Lanes]:
        before = self.ir.block
        body, after = (self.ir.append_basic_block() for _ in range(2))
        self.ir.branch(body)
        self.ir.position_at_end(body)
        current = Lanes(self, self.ir.phi(first.value.type), first.kind)
        yield current
        following = advance(current)
        current.value.add_incoming(first.value, before)
        current.value.add_incoming(following.value, self.ir.block)
        self.ir.cbranch(goes_on(following).value, body, after)
        self.ir.position_at_end(after)

    def skip_if_idle(self) -> Lanes:
        """Go on to the next step if no lane is active. Returns the active lanes."""
        active = self.active()
        with self.when(active.eq(0), likely=False):
            self.go_on()
        return active

    def may_skip_if_idle(self) -> Lanes:
        """The same, for a step that also works with no active lane."""
        return self.skip_if_idle()

    def go_on(self, distance: Number = layout.STEP.size) -> None:
        """Run the next step, or the one so many bytes away."""
        following = self.address + distance
        function = self._function(self.load(following, U64), _HANDLER_TYPE)
        self.ir.ret(self.ir.call(function, [self.wave.value, following.value], tail="musttail"))

    def hand_over(self, name: str) -> None:
        """Have another handler of this family run the step."""
        arguments = [self.wave.value, self.address.value]
        self.ir.ret(self.ir.call(self._handler_named(name), arguments, tail="musttail"))

    def stop(self, why: Stop, distance: Number = 0) -> None:
        """Go back to the scheduler, standing at this step or so many bytes from it."""
        self.set("step", self.address + distance)
        self._leave_vector_code()
        self.ir.ret(_I32(int(why)))


def split_rows(words: Lanes, rows: int) -> list[Lanes]:
    """Words that lie lane after lane, as in memory, dealt out to registers."""
    if rows == 1:
        return [words]
    return [words.pick(range(row, words.count, rows)) for row in range(rows)]
