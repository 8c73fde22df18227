"""Writes the repetitive C++ of the runtime, from the rows and the headers."""

NOTICE = "/* Generated from runtime_shim/api/ and the headers. Do not edit. */"


def source(*lines: str) -> str:
    """The text of a generated file."""
    return "\n".join([NOTICE, *lines, ""])
