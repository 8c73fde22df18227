"""Changes to clang's IR that give it the meaning that nvcc gives the source."""
