"""Routines on a matrix and vectors."""

from typing import Any

from kermes.status import Unsupported
from libmap.cublas.api.level1 import ALL, COMPLEX, REAL
from libmap.cublas.routines import Routine, declare
from libmap.cublas.signatures import BATCHED, STRIDED
from libmap.declarations import BUILT_IN


def routine(name: str, prefixes: str, arguments: str, lda: str, doc: str, **more: Any) -> None:
    """Declare a routine. `lda` is the least leading dimension, or empty for a packed matrix."""
    rows = {"A": lda} if lda else {}
    declare(Routine("{p}" + name, prefixes, arguments, doc, rows, level=2, **more))


PRODUCT, PACKED_PRODUCT = "alpha A x beta y!", "alpha AP x beta y!"
GEMV = (f"trans m n {PRODUCT} batchCount", "m", "y = alpha op(A) x + beta y.")
routine("gemv", ALL, *GEMV, builtin="gemv", batchings=("", BATCHED, STRIDED))
# With a transposed matrix, rocBLAS 4.4 rounds each product to 16 bits.
routine(
    "gemv",
    "HSH HSS TST TSS",
    *GEMV,
    builtin="gemv",
    batchings=(BATCHED, STRIDED),
    backends=(BUILT_IN,),
)
routine("gbmv", ALL, f"trans m n kl ku {PRODUCT}", "kl + ku + 1", "gemv on a band matrix.")
routine("symv", ALL, f"uplo n {PRODUCT}", "n", "gemv on a symmetric matrix.")
routine("hemv", COMPLEX, f"uplo n {PRODUCT}", "n", "gemv on a Hermitian matrix.")
routine("sbmv", REAL, f"uplo n k {PRODUCT}", "k + 1", "symv on a band matrix.")
routine("hbmv", COMPLEX, f"uplo n k {PRODUCT}", "k + 1", "hemv on a band matrix.")
routine("spmv", REAL, f"uplo n {PACKED_PRODUCT}", "", "symv on a packed matrix.")
routine("hpmv", COMPLEX, f"uplo n {PACKED_PRODUCT}", "", "hemv on a packed matrix.")

for end, effect in (("mv", "x = op(A) x"), ("sv", "Solves op(A) x = b in place")):
    routine(f"tr{end}", ALL, "uplo trans diag n A x!", "n", f"{effect}, for a triangle.")
    routine(f"tb{end}", ALL, "uplo trans diag n k A x!", "k + 1", f"{effect}, for a band.")
    routine(f"tp{end}", ALL, "uplo trans diag n AP x!", "", f"{effect}, for a packed triangle.")

routine("ger", REAL, "m n alpha x y A!", "m", "A += alpha x y^T.", builtin="ger")
routine("geru", COMPLEX, "m n alpha x y A!", "m", "A += alpha x y^T.", builtin="ger")
routine("gerc", COMPLEX, "m n alpha x y A!", "m", "A += alpha x y^H.", builtin="gerc")
routine("syr", ALL, "uplo n alpha x A!", "n", "A += alpha x x^T.")
routine("her", COMPLEX, "uplo n alpha:R x A!", "n", "A += alpha x x^H.")
routine("spr", REAL, "uplo n alpha x AP!", "", "syr on a packed matrix.")
routine("hpr", COMPLEX, "uplo n alpha:R x AP!", "", "her on a packed matrix.")
routine("syr2", ALL, "uplo n alpha x y A!", "n", "A += alpha (x y^T + y x^T).")
routine("her2", COMPLEX, "uplo n alpha x y A!", "n", "A += alpha x y^H + conj(alpha) y x^H.")
routine("spr2", REAL, "uplo n alpha x y AP!", "", "syr2 on a packed matrix.")
routine("hpr2", COMPLEX, "uplo n alpha x y AP!", "", "her2 on a packed matrix.")

_REFUSED: dict[str, Any] = {"status": Unsupported("rocBLAS lacks it"), "v2": False, "wide": False}
routine("tpttr", ALL, "uplo n AP A!", "n", "Unpacks a triangle.", **_REFUSED)
routine("trttp", ALL, "uplo n A AP!", "n", "Packs a triangle.", **_REFUSED)
