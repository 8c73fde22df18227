// CUDA's Math API. cuda_runtime.h includes this file before any header of the C++ library.
//
// Clang makes a constexpr function callable on the device, and <cmath>'s call the host's libm.
// It leaves one to the host only if a system header has already declared its device overload.
#pragma once
#pragma clang system_header

#include "math_extras.h"
#include "math_host.h"
#include "math_intrinsics.h"
#include "math_min_max.h"
#include "math_standard.h"
