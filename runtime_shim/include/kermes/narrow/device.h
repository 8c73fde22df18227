// What only the device does with 16-bit floats. Included once for each format, by format.h.
