"""Portable bitcode to AMD GPU code objects."""
