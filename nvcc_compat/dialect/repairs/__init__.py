"""The repairs, one family to a file. Importing them fills `registry.REPAIRS`."""

from nvcc_compat.dialect.repairs import pragmas  # noqa: F401
