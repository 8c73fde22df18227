"""cuBLAS, over rocBLAS and rocSOLVER."""
