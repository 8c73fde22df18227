"""Batched factorisations, on rocSOLVER. Their bodies are in solver.cpp."""

from libmap.cublas.api.level1 import ALL
from libmap.cublas.routines import ROCSOLVER, Routine, declare
from libmap.cublas.signatures import BATCHED

ROUTINES = {
    "getrf": ("n A! pivots=int* info=int*", "LU factors, without pivoting if `pivots` is null."),
    "getrs": ("trans n nrhs A pivots=const+int* B! info=int*", "Solves with getrf's factors."),
    "getri": ("n A pivots=const+int* C! info=int*", "The inverse, from getrf's factors."),
    "matinv": ("n A C! info=int*", "The inverse of a matrix of at most 32 rows."),
    "geqrf": ("m n A! tau! info=int*", "QR factors, with Q as reflectors."),
    "gels": ("trans m n nrhs A! C! info=int* ranks=int*", "Least squares, by QR."),
}

for name, (arguments, doc) in ROUTINES.items():
    declare(
        Routine(
            "{p}" + name,
            ALL,
            f"{arguments} batchCount",
            doc,
            batchings=(BATCHED,),
            wide=False,
            body=f"solver::{name}",
            backends=(ROCSOLVER,),
        )
    )
