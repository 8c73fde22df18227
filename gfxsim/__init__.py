"""A software GPU: it stands in for ROCr and runs gfx code on the CPU."""
