"""The toolchain's LLVM, through its C API."""
