"""cuDNN, on MIOpen and on built-in kernels."""
