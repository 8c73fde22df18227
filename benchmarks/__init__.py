"""Measures kermes against NVIDIA's nvcc and Debian's hipcc. docs/performance.md has the method."""
