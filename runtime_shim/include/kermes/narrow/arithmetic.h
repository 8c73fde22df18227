// Arithmetic on 16-bit floats. Included once for each format, by format.h.
