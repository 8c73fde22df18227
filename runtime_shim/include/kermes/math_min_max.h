// min and max, for host and device. Operands of two types are first converted to the result's.
#pragma once

#include "math_host.h"

#define __KERMES_INTEGER_MIN_MAX(prefix, Result, X, Y)                                \
  __KERMES_INTRINSIC __host__ Result prefix##min(X x, Y y) {                          \
    return __builtin_elementwise_min(static_cast<Result>(x), static_cast<Result>(y)); \
  }                                                                                   \
  __KERMES_INTRINSIC __host__ Result prefix##max(X x, Y y) {                          \
    return __builtin_elementwise_max(static_cast<Result>(x), static_cast<Result>(y)); \
  }
#define __KERMES_EVERY_SIGN(T)                          \
  __KERMES_INTEGER_MIN_MAX(, T, T, T)                   \
  __KERMES_INTEGER_MIN_MAX(, unsigned T, unsigned T, T) \
  __KERMES_INTEGER_MIN_MAX(, unsigned T, T, unsigned T) \
  __KERMES_INTEGER_MIN_MAX(, unsigned T, unsigned T, unsigned T)
__KERMES_EVERY_SIGN(int)
__KERMES_EVERY_SIGN(long)
__KERMES_EVERY_SIGN(long long)
__KERMES_INTEGER_MIN_MAX(u, unsigned, unsigned, unsigned)
__KERMES_INTEGER_MIN_MAX(ll, long long, long long, long long)
__KERMES_INTEGER_MIN_MAX(ull, unsigned long long, unsigned long long, unsigned long long)

#define __KERMES_REAL_MIN_MAX(Result, f, X, Y)                                               \
  __KERMES_INTRINSIC __host__ Result min(X x, Y y) { return fmin##f(Result{x}, Result{y}); } \
  __KERMES_INTRINSIC __host__ Result max(X x, Y y) { return fmax##f(Result{x}, Result{y}); }
__KERMES_REAL_MIN_MAX(float, f, float, float)
__KERMES_REAL_MIN_MAX(double, , double, double)
__KERMES_REAL_MIN_MAX(double, , float, double)
__KERMES_REAL_MIN_MAX(double, , double, float)
