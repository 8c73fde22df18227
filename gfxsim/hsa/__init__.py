"""The stand-in for the HSA runtime, on which the real HIP runs."""
