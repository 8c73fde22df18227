"""Builds and runs other people's CUDA programs with kermes. They are fetched, never kept here."""
