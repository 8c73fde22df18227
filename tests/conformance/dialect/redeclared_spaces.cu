// A function has the execution spaces of all its declarations.
#include "redeclared_spaces.h"

#include "check.h"

__device__ int marked_later(int value) { return value + blockDim.x; }
int marked_first(int value) { return value + 2; }
ANYWHERE int widened(int value) { return value + 3; }
__device__ int narrowed(int value) { return value + 4; }
ANYWHERE DECLARE(from_macro) { return value + 5; }

__device__ int device_only(int value);
__device__ int early_caller() { return device_only(6); }
int device_only(int value) { return value + blockDim.x; }

template <class T>
shapes::Box<T>::Box(T side) : side(side) {}
template <class T>
shapes::Box<T>::~Box() {}
template <class T>
const T& shapes::Box<T>::get() const {
  return side;
}
template <class T>
T shapes::Box<T>::operator*(T factor) const {
  return side * factor;
}
template <class T>
T shapes::Box<T>::with_lane() const {
  return side + threadIdx.x;
}
template <>
char shapes::Box<char>::with_lane() const {
  return 9;
}

template <class T>
ANYWHERE int pick(T) {
  return 1;
}
template <>
int pick<char>(char) {
  return 2;
}
template <>
__device__ int pick(float) {
  return 3;
}
template int pick<long>(long);

template <class T>
__device__ int size_on_device() {
  return sizeof(T);
}
template <>
int size_on_device<void>() {
  return blockDim.x + 10;
}

template <class T>
int on_host_but_one(T) {
  return 0;
}
template <>
__device__ int on_host_but_one(int value) {
  return value + blockDim.x;
}

#define DEFINE_IDENTITY(name) \
  template <class T>          \
  __device__ T name(T);       \
  template <class T>          \
  T name(T value) {           \
    return value;             \
  }
DEFINE_IDENTITY(same)

struct Defaulted {
  int value;
  __device__ Defaulted() = default;
  __host__ Defaulted(const Defaulted&) = default;
};

// The device keeps its built-in functions, whatever the program defines.
extern ANYWHERE float sinf(float) noexcept;
__device__ int __popc(unsigned x) { return x / 8; }
inline ANYWHERE float fdimf(float x, float y) { return x > y ? x - y : 0; }
inline ANYWHERE int isxdigit(int c) noexcept { return c >= '0' && c <= '9'; }
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 600
__device__ double atomicAdd(double* address, double value) { return *address += value; }
#endif

ANYWHERE int on_both_sides() {
  shapes::Box<int> box(7);
  return marked_first(0) + widened(0) + narrowed(0) + from_macro(0) + box.get() + box * 100 +
         1000 * (pick('c') + pick(1L)) + int(fdimf(30000, 10000));
}

__global__ void kernel(Defaulted given, int* out) {
  Defaulted copy(given);
  out[0] = on_both_sides();
  out[1] = early_caller() + marked_later(0);
  out[2] = shapes::Box<int>(5).with_lane() + shapes::Box<char>(0).with_lane();
  out[3] = pick(1.f) + size_on_device<short>() + size_on_device<void>();
  out[4] = same(on_host_but_one(copy.value)) - sinf(0) - 1;
  out[5] = __popc(copy.value) * isxdigit('7');
}

int main() {
  Defaulted given;
  given.value = 16;
  Buffer<int> out(6);
  kernel<<<1, 1>>>(given, out.get());
  EXPECT(out.read() == std::vector<int>{23721, 8, 14, 16, 16, 1});
  EXPECT_EQ(on_both_sides(), 23721);
  return check::verdict();
}
