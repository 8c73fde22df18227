"""The nvcc command: its flags, its phases and its dialect of C++."""
