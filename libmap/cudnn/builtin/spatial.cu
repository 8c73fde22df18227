// Spatial transformers. A grid holds (x, y) pairs, in which -1 and 1 are the centres of the first
// and the last pixel. Images are views of five axes, and are 0 beyond their edges.
#include "image.h"
#include "layer_arguments.h"
#include "view.h"

namespace kermes::dnn::device {
namespace {

__device__ Real spread(int index, int count) {
  return count > 1 ? Real(2 * index) / (count - 1) - 1 : -1;
}

// What multiplies a column of theta at a point of the output.
__device__ Real coordinate(const Transform& p, unsigned point, int column) {
  if (column == 0) return spread(point % p.width, p.width);
  return column == 1 ? spread(point / p.width % p.height, p.height) : 1;
}

// The four pixels around where a point of the output samples the input.
struct Corners {
  __device__ Corners(const Transform& p, unsigned point) : image(p.x) {
    x_scale = Real(image.sizes[4] - 1) / 2;
    y_scale = Real(image.sizes[3] - 1) / 2;
    x = (load_at(p.grid, 2ll * point) + 1) * x_scale;
    y = (load_at(p.grid, 2ll * point + 1) + 1) * y_scale;
  }

  // Calls `visit(pixel, weight, weight's slope in x, weight's slope in y)` for those in the image.
  template <class Visit>
  __device__ void for_each(Visit visit) const {
    if (!(x >= -1 && x < image.sizes[4] && y >= -1 && y < image.sizes[3])) return;
    const Real left = floor(x), top = floor(y);
#pragma unroll 1
    for (int corner = 0; corner < 4; corner++) {
      const int right = corner % 2, down = corner / 2;
      const Point pixel = {0, int(top) + down, int(left) + right};
      const Real x_weight = right ? x - left : left + 1 - x,
                 y_weight = down ? y - top : top + 1 - y;
      if (contains(image, pixel))
        visit(pixel, x_weight * y_weight, (2 * right - 1) * x_scale * y_weight,
              (2 * down - 1) * y_scale * x_weight);
    }
  }

  const View& image;
  Real x, y, x_scale, y_scale;
};

}  // namespace

extern "C" __global__ void grid_forward(Transform p) {
  const unsigned index = thread_index(), point = index / 2;
  if (index >= p.rows.count) return;
  const long long row = point / (p.height * p.width) * 2 + index % 2;
  Real sum = 0;
  for (int column = 0; column < 3; column++)
    sum += load_at(p.theta, row * 3 + column) * coordinate(p, point, column);
  store_at(p.grid, index, sum);
}

// A row for each element of theta.
extern "C" __global__ void grid_backward(Transform p) {
  const Team team(p.rows);
  const Real sum = team.sum([&](unsigned index) {
    const unsigned point = team.row / 6 * p.rows.length + index % p.rows.length;
    return load_at(p.grid, 2ll * point + team.row / 3 % 2) * coordinate(p, point, team.row % 3);
  });
  if (team.leads) store_at(p.theta, team.row, sum);
}

extern "C" __global__ void sample_forward(Transform p) {
  unsigned index = thread_index();
  if (index >= p.rows.count) return;
  const Point at = take_point(index, p.y);
  const int channel = take(index, p.y.sizes[1]), sample = index;
  Real sum = 0;
  Corners(p, (sample * p.height + at.at[1]) * p.width + at.at[2])
      .for_each([&](Point pixel, Real weight, Real, Real) {
        sum += weight * load_at(p.x, offset_of(p.x, sample, channel, pixel));
      });
  blend_at(p.y, offset_of(p.y, sample, channel, at), sum, p.blend);
}

// A thread for each point of the grid. `y` holds the output's gradient.
extern "C" __global__ void sample_backward(Transform p) {
  const unsigned point = thread_index();
  if (point >= p.rows.count) return;
  unsigned sample = point;
  const Point at = take_point(sample, p.y);
  Real dgrid_x = 0, dgrid_y = 0;
  Corners(p, point).for_each([&](Point pixel, Real weight, Real x_slope, Real y_slope) {
    for (int channel = 0; channel < p.x.sizes[1]; channel++) {
      const Real dy = load_at(p.y, offset_of(p.y, sample, channel, at));
      const Real x = load_at(p.x, offset_of(p.x, sample, channel, pixel));
      atomicAdd(static_cast<Real*>(p.sums.data) + offset_of(p.sums, sample, channel, pixel),
                weight * dy);
      dgrid_x += dy * x * x_slope;
      dgrid_y += dy * x * y_slope;
    }
  });
  blend_at(p.dgrid, 2ll * point, dgrid_x, p.blend);
  blend_at(p.dgrid, 2ll * point + 1, dgrid_y, p.blend);
}

}  // namespace kermes::dnn::device
