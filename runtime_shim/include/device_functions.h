/* The functions of device code. CMake's FindCUDA knows a toolkit by this file. */
#pragma once

#include "cuda_runtime.h"
