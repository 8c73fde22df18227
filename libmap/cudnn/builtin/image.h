// Device code for positions in views with five axes: sample, channel, depth, height and width.
#pragma once

#include "arguments.h"

namespace kermes::dnn::device {

struct Point {
  int at[kSpatialRank];
};

// Divides `index` by `size` and returns the remainder.
__device__ inline int take(unsigned& index, unsigned size) {
  const unsigned remainder = index % size;
  index /= size;
  return remainder;
}

// Splits a position in the image off `index`.
__device__ inline Point take_point(unsigned& index, const View& image) {
  Point point;
  for (int axis = kSpatialRank - 1; axis >= 0; axis--)
    point.at[axis] = take(index, image.sizes[2 + axis]);
  return point;
}

__device__ inline bool contains(const View& image, Point point) {
  bool inside = true;
  for (int axis = 0; axis < kSpatialRank; axis++)
    inside &= unsigned(point.at[axis]) < unsigned(image.sizes[2 + axis]);
  return inside;
}

__device__ inline long long offset_of(const View& image, int sample, int channel, Point point) {
  long long offset = sample * image.strides[0] + channel * image.strides[1];
  for (int axis = 0; axis < kSpatialRank; axis++)
    offset += point.at[axis] * image.strides[2 + axis];
  return offset;
}

// The points from `begin` up to, and without, `end`.
struct Box {
  Point begin, end;

  // Visits the points, width fastest, until `visit` returns false. Says whether it never did.
  template <class Visit>
  __device__ bool all_of(Visit visit) const {
#pragma unroll 1
    for (int d = begin.at[0]; d < end.at[0]; d++)
#pragma unroll 1
      for (int h = begin.at[1]; h < end.at[1]; h++)
#pragma unroll 1
        for (int w = begin.at[2]; w < end.at[2]; w++)
          if (!visit(Point{d, h, w})) return false;
    return true;
  }

  template <class Visit>
  __device__ void for_each(Visit visit) const {
    all_of([&](Point point) {
      visit(point);
      return true;
    });
  }

  __device__ int volume() const {
    int product = 1;
    for (int axis = 0; axis < kSpatialRank; axis++)
      product *= max(end.at[axis] - begin.at[axis], 0);
    return product;
  }
};

__device__ inline Box taps_of(const Window& window) {
  return {{}, {window.sizes[0], window.sizes[1], window.sizes[2]}};
}

// The input that a tap reads for an output. It may lie in the padding.
__device__ inline Point input_of(const Window& window, Point output, Point tap) {
  Point input;
  for (int axis = 0; axis < kSpatialRank; axis++)
    input.at[axis] = output.at[axis] * window.strides[axis] - window.padding[axis] +
                     tap.at[axis] * window.dilation[axis];
  return input;
}

// The output for which a tap reads an input. It lies outside the image if there is none.
__device__ inline Point output_of(const Window& window, Point input, Point tap) {
  Point output;
  for (int axis = 0; axis < kSpatialRank; axis++) {
    const int start = input.at[axis] + window.padding[axis] - tap.at[axis] * window.dilation[axis];
    const unsigned stride = window.strides[axis];
    output.at[axis] = start < 0 || start % stride ? -1 : start / stride;
  }
  return output;
}

}  // namespace kermes::dnn::device
