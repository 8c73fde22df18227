#include "device_only.h"

__device__ int multiply(int value) { return value * FACTOR; }
