"""The calls of `ldmatrix`, and their plain lowering, for what `factors.py` has left."""

import itertools
from collections.abc import Iterator

from kermes.llvm import attributes, values
from kermes.llvm.api import c
from kermes.llvm.builder import Builder
from kermes.llvm.enums import Op
from kermes.llvm.values import Ref
from llvm2gfx.matrix import products
from llvm2gfx.matrix.addresses import Addresses, Matrix, Place, Request
from llvm2gfx.warps.collectives import is_product

_MATRICES = 4
_WAVE = b"wavefront"


def is_turned(call: Ref) -> bool:
    """Whether a call transposes its matrices."""
    return products.called(call).endswith("_trans")


def _may_change_memory(instruction: Ref) -> bool:
    """Also whether it may let another warp do so."""
    operation = c.GetInstructionOpcode(instruction)
    if operation == Op.CALL:
        callee = c.IsAFunction(values.callee(instruction))
        effects = callee and attributes.get(callee, "memory")
        is_pure = effects and not c.GetEnumAttributeValue(effects)
        return not (is_pure or is_product(instruction))
    if operation == Op.LOAD:
        return bool(c.GetVolatile(instruction) or c.GetOrdering(instruction))
    return True


def spans(calls: list[Ref]) -> Iterator[tuple[Ref, int]]:
    """A number for each call, which those that see the same memory share."""
    accesses = Op.CALL, Op.LOAD, Op.STORE, Op.ATOMIC_RMW, Op.CMPXCHG
    span, wanted = 0, set(calls)
    for block in dict.fromkeys(map(c.GetInstructionParent, calls)):
        for instruction in values.with_opcode([block], accesses):
            if instruction in wanted:
                yield instruction, span
            else:
                span += _may_change_memory(instruction)
        span += 1


def load_words(ir: Builder, pointers: list[Ref], words: int) -> Ref:
    """A vector, from one address or from one for each of its halves."""
    kind = c.VectorType(ir.i32, words)
    if len(pointers) == 1:
        return ir.load(kind, pointers[0], 4 * words)
    half = ir.int_type(16)
    halves = [ir.load(half, pointer, 2) for pointer in pointers]
    return ir.vector(ir.i32, [ir.vector(half, halves[i : i + 2]) for i in range(0, 2 * words, 2)])


def lower(ir: Builder, addresses: Addresses, calls: list[Ref]) -> None:
    """Load the matrices that are still used, in PTX's layout. The calls are in their order."""
    _order_accesses(ir, calls)
    wanted = {Matrix(call, number): _places(call) for call in calls for number in _used(call)}
    requests = [Request(m.call, (place,), (m,)) for m, places in wanted.items() for place in places]
    pointers = iter(addresses.pointers(requests))
    blocks = {call: [c.GetPoison(ir.i32)] * _MATRICES for call in calls}
    for (call, number), places in wanted.items():
        own = list(itertools.islice(pointers, len(places)))
        blocks[call][number] = ir.element(load_words(ir.before(call), own, 1), 0)
    for call in calls:
        values.replace(call, ir.vector(ir.i32, blocks[call]))


def _order_accesses(ir: Builder, calls: list[Ref]) -> None:
    """Loads that see the same memory need no fences between them, and LLVM may then join them."""
    scope = c.GetSyncScopeID(ir.context, _WAVE, len(_WAVE))
    for _, span in itertools.groupby(list(spans(calls)), key=lambda pair: pair[1]):
        own = [call for call, _ in span]
        first, onward = own[0], values.chain(own[0], c.GetNextInstruction)
        for each in itertools.takewhile(own[-1].__ne__, onward):
            if c.GetInstructionOpcode(each) == Op.FENCE and c.GetAtomicSyncScopeID(each) == scope:
                c.InstructionEraseFromParent(each)
        # This keeps any pass from parting the lanes by copying the block into a branch's arms.
        ir.before(first).intrinsic("llvm.amdgcn.wave.barrier", [])


def _places(call: Ref) -> list[Place]:
    return [Place("word_place", half=half) for half in ((0, 1) if is_turned(call) else (None,))]


def _used(call: Ref) -> list[int]:
    count = int(products.called(call).removesuffix("_trans")[-1])
    used = products.used_registers(call)
    return [number for number in range(count) if number in used]
