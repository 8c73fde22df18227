// The level 1 routines that change vectors.
#include "elements.cuh"

KERNEL scal(Update p) {
  Output x(p.x);
  Value alpha = read(p.factors[0]);
  // A real factor must not mix the parts: an infinity in one would make the other a NaN.
  bool is_real = !p.factors[0].place.is_complex();
  FOR_THREAD(i, p.n) x.at(i) = is_real ? real(alpha) * x(i) : alpha * x(i);
}

KERNEL axpy(Update p) {
  Output x(p.x), y(p.y);
  Value alpha = read(p.factors[0]);
  if (is_zero(alpha)) return;
  FOR_THREAD(i, p.n) y.at(i) = alpha * x(i) + y(i);
}

KERNEL copy(Update p) {
  Output x(p.x), y(p.y);
  FOR_THREAD(i, p.n) y.at(i) = x.at(i);
}

KERNEL swap(Update p) {
  Output x(p.x), y(p.y);
  FOR_THREAD(i, p.n) {
    OUTPUT held = x.at(i);
    x.at(i) = y.at(i);
    y.at(i) = held;
  }
}

// Multiplies each pair of elements by a 2 by 2 matrix.
static __device__ void transform(const Update& p, Value xx, Value xy, Value yx, Value yy) {
  Output x(p.x), y(p.y);
  FOR_THREAD(i, p.n) {
    Value old_x = x(i), old_y = y(i);
    x.at(i) = xx * old_x + xy * old_y;
    y.at(i) = yx * old_x + yy * old_y;
  }
}

KERNEL rot(Update p) {
  Value c = make_value(real(read(p.factors[0])), 0), s = read(p.factors[1]);
  transform(p, c, s, Value() - conjugate(s), c);
}

KERNEL rotm(Update p) {
  Real flag = real(read(p.factors[0]));
  if (flag == -2) return;
  // The flag says which entries are implied.
  Value one = make_value(1, 0);
  transform(p, flag == 0 ? one : read(p.factors[1]), flag > 0 ? one : read(p.factors[3]),
            flag > 0 ? Value() - one : read(p.factors[2]), flag == 0 ? one : read(p.factors[4]));
}
