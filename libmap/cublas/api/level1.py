"""Routines on vectors."""

from typing import Any

from libmap.cublas.routines import ROCBLAS, Routine, declare
from libmap.declarations import BUILT_IN


def typed(name: str, prefixes: str, arguments: str, builtin: str, doc: str, **more: Any) -> None:
    """Declare a routine whose name gives its types."""
    declare(Routine(name, prefixes, arguments, doc, level=1, builtin=builtin, **more))


def mixed(name: str, arguments: str, *, in_rocblas: bool = False, **more: Any) -> None:
    """Declare an `Ex` routine, whose types are arguments. Its body is in mixed_vectors.cpp."""
    backends = (ROCBLAS, BUILT_IN) if in_rocblas else (BUILT_IN,)
    doc, body = f"{name.lower()}, with the types as arguments.", f"mixed::{name.lower()}"
    more |= {"level": 1, "v2": False, "body": body, "backends": backends}
    declare(Routine(f"{name}Ex", "", arguments, doc, **more))


ALL, REAL, COMPLEX = "S D C Z", "S D", "C Z"

typed("I{l}amax", ALL, "n x result!:I", "amax", "The first place of the largest |x|, from 1.")
typed("I{l}amin", ALL, "n x result!:I", "amin", "The first place of the smallest |x|, from 1.")
typed("{p}asum", REAL, "n x result!", "asum", "The sum of |x|.")
typed("{r}{l}asum", COMPLEX, "n x result!:R", "asum", "The sum of |Re x| + |Im x|.")
# rocBLAS 4.4 sums the squares unscaled, so they overflow or vanish where cuBLAS's do not.
typed("{p}nrm2", REAL, "n x result!", "nrm2", "The length of x.", backends=(BUILT_IN,))
typed("{r}{l}nrm2", COMPLEX, "n x result!:R", "nrm2", "The length of x.", backends=(BUILT_IN,))
typed("{p}dot", REAL, "n x y result!", "dot", "The sum of x * y.")
typed("{p}dotu", COMPLEX, "n x y result!", "dot", "The sum of x * y.")
typed("{p}dotc", COMPLEX, "n x y result!", "dotc", "The sum of conj(x) * y.")
typed("{p}axpy", ALL, "n alpha x y!", "axpy", "y += alpha x.")
typed("{p}copy", ALL, "n x y!", "copy", "y = x.")
typed("{p}swap", ALL, "n x! y!", "swap", "Exchanges x and y.")
typed("{p}scal", ALL, "n alpha x!", "scal", "x *= alpha.")
typed("{p}rot", ALL, "n x! y! c:R s", "rot", "Rotates each pair (x, y).")
for prefix, stem in (("C", "Cs"), ("Z", "Zd")):
    typed(f"{stem}scal", prefix, "n alpha:R x!", "scal", "x *= alpha, which is real.")
    typed(f"{stem}rot", prefix, "n x! y! c:R s:R", "rot", "Rotates each pair by a real angle.")
typed("{p}rotm", REAL, "n x! y! param", "rotm", "Applies a modified Givens rotation.")
typed("{p}rotg", ALL, "a! b! c!:R s!", "rotg", "Makes a Givens rotation.", wide=False)
typed("{p}rotmg", REAL, "d1! d2! x1! y1 param!", "rotmg", "Makes one for rotm.", wide=False)

EXECUTION = "executionType=cudaDataType"
mixed("Axpy", f"n alpha:? x:? y!:? {EXECUTION}", in_rocblas=True)
mixed("Dot", f"n x:? y:? result!:? {EXECUTION}", in_rocblas=True)
mixed("Dotc", f"n x:? y:? result!:? {EXECUTION}", in_rocblas=True)
mixed("Nrm2", f"n x:? result!:? {EXECUTION}")
mixed("Rot", f"n x!:? y!:? c:void s:? {EXECUTION}", in_rocblas=True)
mixed("Scal", f"n alpha:? x!:? {EXECUTION}", in_rocblas=True)
mixed("Asum", f"n x:? result!:? {EXECUTION}")
mixed("Copy", "n x:? y!:?")
mixed("Swap", "n x!:? y!:?")
mixed("Iamax", "n x:? result!:I")
mixed("Iamin", "n x:? result!:I")
mixed("Rotm", f"n x!:? y!:? param:? {EXECUTION}")
mixed("Rotg", f"a!:void b!:? c!:void s!:? {EXECUTION}", wide=False)
mixed("Rotmg", f"d1!:? d2!:? x1!:? y1:? param!:? {EXECUTION}", wide=False)
