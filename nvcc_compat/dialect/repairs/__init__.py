"""The repairs, one family to a file. Importing them fills `registry.REPAIRS`."""

from nvcc_compat.dialect.repairs import (  # noqa: F401
    assembly,
    lambdas,
    launches,
    lax_cpp,
    mentions,
    numbers,
    pragmas,
    redeclarations,
    shared_objects,
)
