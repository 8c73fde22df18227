// Making plane rotations, where the scalars are: on the host or on the device. All types are
// computed in double precision.
#pragma once

#include <cmath>

#include "arguments.h"

namespace kermes::cublas::builtin {

struct Rotg {
  Place a, b, c, s;

  BOTH_SIDES void run() const { a.is_complex() ? run_complex() : run_real(); }

  // `b` receives the one number from which c and s can be recovered.
  BOTH_SIDES void run_real() const {
    double x = a.load().re, y = b.load().re;
    bool x_leads = fabs(x) > fabs(y);
    double r = copysign(hypot(x, y), x_leads ? x : y);
    double cosine = r != 0 ? x / r : 1, sine = r != 0 ? y / r : 0;
    a.store({r});
    b.store({x_leads || r == 0 ? sine : cosine != 0 ? 1 / cosine : 1});
    c.store({cosine});
    s.store({sine});
  }

  BOTH_SIDES void run_complex() const {
    Number x = a.load(), y = b.load();
    double size = hypot(x.re, x.im), norm = hypot(size, hypot(y.re, y.im));
    if (size == 0) return a.store(y), c.store({0}), s.store({1});
    Number phase = {x.re / size, x.im / size}, part = {y.re / norm, y.im / norm};
    a.store({phase.re * norm, phase.im * norm});
    c.store({size / norm});
    s.store({phase.re * part.re + phase.im * part.im, phase.im * part.re - phase.re * part.im});
  }
};

struct Rotmg {
  Place d1, d2, x1, y1, param;

  // One row of the rotation, and its weight.
  struct Row {
    double d, left, right;

    // Brings the weight into the range that BLAS prescribes, and returns what the row was scaled
    // by.
    BOTH_SIDES double rescale() {
      constexpr double GAMMA = 4096, SQUARE = GAMMA * GAMMA;
      double scale = 1;
      for (; d != 0 && fabs(d) <= 1 / SQUARE; d *= SQUARE) scale /= GAMMA;
      for (; fabs(d) >= SQUARE && fabs(d) < INFINITY; d /= SQUARE) scale *= GAMMA;
      left *= scale;
      right *= scale;
      return scale;
    }
  };

  BOTH_SIDES void run() const {
    double weight1 = d1.load().re, weight2 = d2.load().re, x = x1.load().re, y = y1.load().re;
    double p1 = weight1 * x, p2 = weight2 * y;
    if (weight1 >= 0 && p2 == 0) return param.store({-2});

    // Where there is no rotation, everything becomes zero.
    double flag = -1, new_x = 0;
    Row top = {}, bottom = {};
    if (weight1 >= 0 && fabs(p1 * x) > fabs(p2 * y)) {
      double h12 = p2 / p1, h21 = -y / x, u = 1 - h12 * h21;
      if (u > 0)
        flag = 0, new_x = x * u, top = {weight1 / u, 1, h12}, bottom = {weight2 / u, h21, 1};
    } else if (weight1 >= 0 && p2 * y >= 0) {
      double h11 = p1 / p2, h22 = x / y, u = 1 + h11 * h22;
      flag = 1, new_x = y * u, top = {weight2 / u, h11, 1}, bottom = {weight1 / u, -1, h22};
    }
    double top_scale = top.rescale(), bottom_scale = bottom.rescale();
    if (top_scale != 1 || bottom_scale != 1) flag = -1;

    d1.store({top.d});
    d2.store({bottom.d});
    x1.store({new_x * top_scale});
    param.store({flag});
    if (flag != 0) param.store({top.left}, 1), param.store({bottom.right}, 4);
    if (flag != 1) param.store({bottom.left}, 2), param.store({top.right}, 3);
  }
};

}  // namespace kermes::cublas::builtin
