"""CUDA's warps and barriers on AMD's waves, whose lanes all follow one instruction pointer."""
