"""The repairs, one family to a file. Importing them fills `registry.REPAIRS`."""

from nvcc_compat.dialect.repairs import mentions, pragmas, redeclarations  # noqa: F401
