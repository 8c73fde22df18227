// Declarations whose definitions, in redeclared_spaces.cu, name other spaces.
#pragma once

#define ANYWHERE __host__ __device__
#define DECLARE(name) int name(int value)

int marked_later(int value);
ANYWHERE int marked_first(int value);
__device__ int widened(int value);
ANYWHERE int narrowed(int value);
DECLARE(from_macro);

namespace shapes {
template <class T>
struct Box {
  T side;
  ANYWHERE explicit Box(T side);
  ANYWHERE ~Box();
  ANYWHERE const T& get() const;
  ANYWHERE T operator*(T factor) const;
  __device__ T with_lane() const;
};
}  // namespace shapes
