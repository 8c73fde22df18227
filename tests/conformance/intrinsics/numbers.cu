// Integer intrinsics, bit casts and conversions.
#include <climits>

#include "device_check.h"

__global__ void integers() {
  DEVICE_EXPECT(__popc(opaque(0xF0000001u)) == 5 && __popcll(opaque(~0ull)) == 64);
  DEVICE_EXPECT(__clz(opaque(0)) == 32 && __clz(opaque(-1)) == 0 && __clz(opaque(256)) == 23);
  DEVICE_EXPECT(__clzll(opaque(0ll)) == 64 && __clzll(opaque(256ll)) == 55);
  DEVICE_EXPECT(__ffs(opaque(0)) == 0 && __ffs(opaque(8)) == 4 && __ffsll(opaque(LLONG_MIN)) == 64);
  DEVICE_EXPECT(__brev(opaque(6u)) == 0x60000000 && __brevll(opaque(1ull)) == 1ull << 63);
  DEVICE_EXPECT(__hadd(opaque(INT_MAX), 2) == 0x40000000 && __hadd(opaque(-3), 0) == -2);
  DEVICE_EXPECT(__rhadd(opaque(INT_MAX), 2) == 0x40000001 && __rhadd(opaque(-3), 0) == -1);
  DEVICE_EXPECT(__uhadd(opaque(~0u), 2) == 0x80000000 && __urhadd(opaque(~0u), 2) == 0x80000001);
  DEVICE_EXPECT(__mul24(opaque(0x7FFFFFFE), 3) == -6 && __umul24(opaque(0xFF800000), 2) == 1 << 24);
  DEVICE_EXPECT(__mulhi(opaque(-2), 3) == -1 && __umulhi(opaque(~1u), 3) == 2);
  DEVICE_EXPECT(__mul64hi(opaque(-2ll), 3) == -1 && __umul64hi(opaque(~1ull), 3) == 2);
  DEVICE_EXPECT(__sad(opaque(-1), 4, 10) == 15 && __usad(opaque(~0u), 4, 1) == ~3u);
  DEVICE_EXPECT(__fns(opaque(0xAAAAAAAA), 3, 2) == 5 && __fns(opaque(0xAAAAAAAA), 2, -1) == 1);
  DEVICE_EXPECT(__byte_perm(opaque(0x83828180), 0x87868584, 0x7C19) == 0x87848181);

  unsigned lo = opaque(0x89ABCDEF), hi = opaque(0x01234567);
  DEVICE_EXPECT(__funnelshift_l(lo, hi, 40) == 0x23456789 && __funnelshift_lc(lo, hi, 40) == lo);
  DEVICE_EXPECT(__funnelshift_r(lo, hi, 40) == 0x6789ABCD && __funnelshift_rc(lo, hi, 40) == hi);

  DEVICE_EXPECT(__dp4a(opaque(0x01FF0203), 0x04050607, 100) == 100 + 4 - 5 + 12 + 21);
  DEVICE_EXPECT(__dp4a(opaque(0x01FF0203u), 0x04050607u, 0u) == 4 + 255 * 5 + 12 + 21);
  DEVICE_EXPECT(__dp4a(make_char4(1, -2, 3, 4), make_char4(5, 6, 7, -8), opaque(0)) == -18);
  DEVICE_EXPECT(__dp2a_lo(make_short2(-300, 2), make_char4(1, 2, 3, 4), opaque(1)) == -295);
  DEVICE_EXPECT(__dp2a_hi(make_ushort2(300, 2), make_uchar4(1, 2, 3, 200), opaque(1u)) == 1301);
}

// The four roundings of one conversion.
#define EXPECT_ROUNDINGS(name, x, nearest, zero, up, down)                         \
  DEVICE_EXPECT(name##_rn(opaque(x)) == nearest && name##_rz(opaque(x)) == zero && \
                name##_ru(opaque(x)) == up && name##_rd(opaque(x)) == down)

__global__ void conversions() {
  DEVICE_EXPECT(__float_as_int(opaque(-2.0f)) == -0x40000000 && __int_as_float(1 << 30) == 2);
  DEVICE_EXPECT(__float_as_uint(opaque(-2.0f)) == 3u << 30 && __uint_as_float(3u << 30) == -2);
  DEVICE_EXPECT(__double_as_longlong(opaque(2.0)) == 1ll << 62 &&
                __longlong_as_double(1ll << 62) == 2);
  DEVICE_EXPECT(__double2hiint(opaque(-0.1)) == int(0xBFB99999));
  DEVICE_EXPECT(__double2loint(opaque(-0.1)) == int(0x9999999A));
  DEVICE_EXPECT(__hiloint2double(opaque(0xBFB99999), 0x9999999A) == -0.1);
  DEVICE_EXPECT(__int2double_rn(opaque(-1)) == -1 && __uint2double_rn(opaque(~0u)) == 4294967295.0);

  EXPECT_ROUNDINGS(__float2int, -1.5f, -2, -1, -1, -2);
  EXPECT_ROUNDINGS(__float2int, 3e9f, INT_MAX, INT_MAX, INT_MAX, INT_MAX);
  EXPECT_ROUNDINGS(__float2uint, 2.5f, 2, 2, 3, 2);
  EXPECT_ROUNDINGS(__float2uint, -7.0f, 0, 0, 0, 0);
  EXPECT_ROUNDINGS(__float2ll, -2.5f, -2, -2, -2, -3);
  EXPECT_ROUNDINGS(__float2ull, 3.5f, 4, 3, 4, 3);
  EXPECT_ROUNDINGS(__double2int, -1.5, -2, -1, -1, -2);
  EXPECT_ROUNDINGS(__double2uint, 4294967294.5, ~1u, ~1u, ~0u, ~1u);
  EXPECT_ROUNDINGS(__double2ll, -2.5, -2, -2, -2, -3);
  EXPECT_ROUNDINGS(__double2ull, 3.5, 4, 3, 4, 3);
  EXPECT_ROUNDINGS(__int2float, -16777219, -16777220.f, -16777218.f, -16777218.f, -16777220.f);
  EXPECT_ROUNDINGS(__uint2float, ~0u, 4294967296.f, 4294967040.f, 4294967296.f, 4294967040.f);
  EXPECT_ROUNDINGS(__ll2float, -16777217ll, -16777216.f, -16777216.f, -16777216.f, -16777218.f);
  EXPECT_ROUNDINGS(__ull2float, ~0ull, 0x1p64f, 0x1.fffffep63f, 0x1p64f, 0x1.fffffep63f);
  EXPECT_ROUNDINGS(__ll2double, LLONG_MIN + 1, -0x1p63, 1024 - 0x1p63, 1024 - 0x1p63, -0x1p63);
  EXPECT_ROUNDINGS(__ull2double, ~0ull, 0x1p64, 0x1p64 - 2048, 0x1p64, 0x1p64 - 2048);
  EXPECT_ROUNDINGS(__double2float, 0.1, 0.1f, 0x1.999998p-4f, 0.1f, 0x1.999998p-4f);
}

int main() {
  integers<<<1, 1>>>();
  conversions<<<1, 1>>>();
  return device_verdict();
}
