// A 16-bit float, and a pair of them. Included once for each format, by format.h.

struct __KERMES_OTHER;

// Calls `each` with every integer type that converts both ways, and its name in the functions.
// clang-format off
#define __KERMES_NARROW_INTEGERS(each)                                      \
  each(short, short) each(unsigned short, ushort)                           \
  each(int, int) each(unsigned, uint)                                       \
  each(long, ll) each(unsigned long, ull)                                   \
  each(long long, ll) each(unsigned long long, ull)
// clang-format on

struct __align__(2) __KERMES_ONE {
  __KERMES_ONE() = default;
  __host__ __device__ constexpr __KERMES_ONE(const __KERMES_ONE_RAW& raw) : __x(raw.x) {}
  __host__ __device__ explicit inline __KERMES_ONE(__KERMES_OTHER other);

  // Reduction code keeps these in volatile shared memory, and assigns them through the raw form.
  __host__ __device__ __KERMES_ONE& operator=(const __KERMES_ONE_RAW& raw) {
    __x = raw.x;
    return *this;
  }
  __host__ __device__ volatile __KERMES_ONE& operator=(const __KERMES_ONE_RAW& raw) volatile {
    __x = raw.x;
    return *this;
  }
  __host__ __device__ volatile __KERMES_ONE& operator=(
      const volatile __KERMES_ONE_RAW& raw) volatile {
    __x = raw.x;
    return *this;
  }
  __host__ __device__ operator __KERMES_ONE_RAW() const { return __KERMES_ONE_RAW{__x}; }
  __host__ __device__ operator __KERMES_ONE_RAW() const volatile { return __KERMES_ONE_RAW{__x}; }

#ifdef __KERMES_WITH_CONVERSIONS
#define __KERMES_FROM(T)                            \
  __host__ __device__ inline __KERMES_ONE(T value); \
  __host__ __device__ __KERMES_ONE& operator=(T value) { return *this = __KERMES_ONE(value); }
#define __KERMES_BOTH_WAYS(T, name) __KERMES_FROM(T) __host__ __device__ inline operator T() const;
  __KERMES_FROM(double)
  __KERMES_BOTH_WAYS(float, )
  __KERMES_NARROW_INTEGERS(__KERMES_BOTH_WAYS)
#undef __KERMES_FROM
#undef __KERMES_BOTH_WAYS
  __host__ __device__ inline operator char() const;
  __host__ __device__ inline operator signed char() const;
  __host__ __device__ inline operator unsigned char() const;
  __host__ __device__ constexpr operator bool() const { return (__x & 0x7FFF) != 0; }
#endif

 protected:
  unsigned short __x;
};

struct __align__(4) __KERMES_TWO {
  __KERMES_ONE x, y;

  __KERMES_TWO() = default;
  __host__ __device__ constexpr __KERMES_TWO(const __KERMES_ONE& low, const __KERMES_ONE& high)
      : x(low), y(high) {}
  __host__ __device__ constexpr __KERMES_TWO(const __KERMES_TWO_RAW& raw)
      : x(__KERMES_ONE_RAW{raw.x}), y(__KERMES_ONE_RAW{raw.y}) {}
  __host__ __device__ __KERMES_TWO& operator=(const __KERMES_TWO_RAW& raw) {
    return *this = __KERMES_TWO(raw);
  }
  __host__ __device__ operator __KERMES_TWO_RAW() const {
    const __KERMES_ONE_RAW low = x, high = y;
    return __KERMES_TWO_RAW{low.x, high.x};
  }
};
