"""Makes clang accept what nvcc does.

When clang rejects a file, repairs edit copies of the sources, guided by libclang's diagnostics,
and clang tries again on those. Code that clang accepts pays nothing.
"""
