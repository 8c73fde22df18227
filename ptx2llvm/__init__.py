"""PTX text to target-neutral LLVM IR."""
