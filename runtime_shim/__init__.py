"""CUDA's headers, and its runtime library over HIP."""
