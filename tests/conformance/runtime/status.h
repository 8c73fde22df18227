// For calls that must fail.
#pragma once

#include "check.h"

// The call returns `status`, which is then the last error, once.
#define FAILS(status, ...)                      \
  do {                                          \
    EXPECT_EQ((__VA_ARGS__), status);           \
    EXPECT_EQ(cudaGetLastError(), status);      \
    EXPECT_EQ(cudaGetLastError(), cudaSuccess); \
  } while (false)
