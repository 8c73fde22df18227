// Making plane rotations from scalars in device memory, in one thread.
#include "givens.h"

extern "C" __global__ void rotg(kermes::cublas::builtin::Rotg scalars) { scalars.run(); }

extern "C" __global__ void rotmg(kermes::cublas::builtin::Rotmg scalars) { scalars.run(); }
