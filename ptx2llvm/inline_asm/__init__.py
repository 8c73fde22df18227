"""Replaces clang's inline-asm calls with the IR that their PTX means."""

from ptx2llvm.inline_asm.calls import lower

__all__ = ["lower"]
