"""CUDA's libraries, over ROCm's."""
