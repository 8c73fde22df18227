"""Foundations that every other kermes package builds on."""

VERSION = "0.1.0"
CUDA_VERSION = (12, 9)
"""The CUDA release that kermes presents."""
COMPUTE_CAPABILITY = (8, 6)
"""The NVIDIA GPU that kermes presents."""
