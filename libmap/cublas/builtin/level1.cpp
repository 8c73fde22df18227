// Launches the vector routines.
#include <algorithm>

#include "givens.h"
#include "launching.h"
#include "scratch.h"

namespace kermes::cublas::builtin {
namespace {

constexpr int TERMS_PER_BLOCK = 8 * THREADS;

enum Changes { ONLY_Y, BOTH };

Status update(Queue queue, const char* kernel, Changes changes, int64_t n, Operand x, Operand y,
              std::initializer_list<Scalar> scalars = {}) {
  // Only copies and swaps, which have no factors, take integers.
  if (x.type != y.type || !element(x.type) || (scalars.size() && !are_floating(x)))
    return CUBLAS_STATUS_NOT_SUPPORTED;
  for (Scalar scalar : scalars)
    if (!are_floating(scalar)) return CUBLAS_STATUS_NOT_SUPPORTED;
  if (n <= 0) return CUBLAS_STATUS_SUCCESS;

  Update arguments = {n, vector(x, n), vector(y, n)};
  Factor* next = arguments.factors;
  for (Scalar scalar : scalars) *next++ = factor(queue, scalar);
  // With an increment of 0 each step may change what the next reads, so one thread takes them all.
  bool is_serial = y.step == 0 || (x.step == 0 && changes == BOTH);
  libmap::Launch shape = {libmap::blocks_for(n, THREADS), THREADS, queue.stream};
  if (is_serial) shape.grid = shape.block = 1;
  auto kernels = unit("cublas/builtin/vectors.cu", x.type, x.type);
  return status_of(libmap::launch(kernels, kernel, shape, arguments));
}

Status reduce(Queue queue, const char* kernel, int64_t n, Operand x, Operand y, Scalar result,
              bool conjugated = false) {
  if (x.type != y.type || !are_floating(x) || !element(result.type))
    return CUBLAS_STATUS_NOT_SUPPORTED;
  auto kernels = unit("cublas/builtin/reductions.cu", x.type, x.type);
  unsigned blocks = std::min<unsigned>(libmap::blocks_for(n, TERMS_PER_BLOCK), MOST_PARTIALS);

  // The result follows the partial totals, on its way to the host.
  auto enqueue = [&](char* memory) {
    Place total = place(result);
    if (!queue.scalars_on_device) total.data = memory + MOST_PARTIALS * PARTIAL_BYTES;
    Reduction first = {n, vector(x, n, conjugated), vector(y, n), memory, 0, total};
    cudaError_t status = libmap::launch(kernels, kernel, {blocks, THREADS, queue.stream}, first);
    if (!status && blocks > 1) {
      Reduction second = {0, {}, {}, memory, int(blocks), total};
      status = libmap::launch(kernels, kernel, {1, THREADS, queue.stream}, second);
    }
    if (status || queue.scalars_on_device) return status;
    return cudaMemcpyAsync(result.data, total.data, element(result.type)->bytes,
                           cudaMemcpyDeviceToHost, queue.stream);
  };
  cudaError_t status =
      queue.scratch->use((MOST_PARTIALS + 1) * PARTIAL_BYTES, queue.stream, enqueue);
  if (!status && !queue.scalars_on_device) status = cudaStreamSynchronize(queue.stream);
  return status_of(status);
}

Status reduce_one(Queue queue, const char* kernel, int64_t n, Operand x, Scalar result) {
  return reduce(queue, kernel, x.step > 0 ? n : 0, x, x, result);
}

template <class Scalars>
Status make_rotation(Queue queue, const char* kernel, Scalars scalars) {
  if (queue.scalars_on_device)
    return status_of(
        libmap::launch({"cublas/builtin/givens.cu"}, kernel, {1, 1, queue.stream}, scalars));
  scalars.run();
  return CUBLAS_STATUS_SUCCESS;
}

}  // namespace

Status scal(Queue queue, int64_t n, Scalar alpha, Operand x) {
  return update(queue, "scal", ONLY_Y, x.step > 0 ? n : 0, x, x, {alpha});
}

Status axpy(Queue queue, int64_t n, Scalar alpha, Operand x, Operand y) {
  return update(queue, "axpy", ONLY_Y, n, x, y, {alpha});
}

Status copy(Queue queue, int64_t n, Operand x, Operand y) {
  return update(queue, "copy", ONLY_Y, n, x, y);
}

Status swap(Queue queue, int64_t n, Operand x, Operand y) {
  return update(queue, "swap", BOTH, n, x, y);
}

Status rot(Queue queue, int64_t n, Operand x, Operand y, Scalar c, Scalar s) {
  return update(queue, "rot", BOTH, n, x, y, {c, s});
}

Status rotm(Queue queue, int64_t n, Operand x, Operand y, Scalar param) {
  if (!are_floating(param)) return CUBLAS_STATUS_NOT_SUPPORTED;
  auto at = [&](int index) {
    return Scalar{static_cast<char*>(param.data) + index * element(param.type)->bytes, param.type};
  };
  return update(queue, "rotm", BOTH, n, x, y, {at(0), at(1), at(2), at(3), at(4)});
}

Status asum(Queue queue, int64_t n, Operand x, Scalar result) {
  return reduce_one(queue, "asum", n, x, result);
}

Status nrm2(Queue queue, int64_t n, Operand x, Scalar result) {
  return reduce_one(queue, "nrm2", n, x, result);
}

Status amax(Queue queue, int64_t n, Operand x, Scalar result) {
  return reduce_one(queue, "amax", n, x, result);
}

Status amin(Queue queue, int64_t n, Operand x, Scalar result) {
  return reduce_one(queue, "amin", n, x, result);
}

Status dot(Queue queue, int64_t n, Operand x, Operand y, Scalar result) {
  return reduce(queue, "dot", n, x, y, result);
}

Status dotc(Queue queue, int64_t n, Operand x, Operand y, Scalar result) {
  return reduce(queue, "dot", n, x, y, result, true);
}

Status rotg(Queue queue, Scalar a, Scalar b, Scalar c, Scalar s) {
  if (!are_floating(a, b, c, s)) return CUBLAS_STATUS_NOT_SUPPORTED;
  return make_rotation(queue, "rotg", Rotg{place(a), place(b), place(c), place(s)});
}

Status rotmg(Queue queue, Scalar d1, Scalar d2, Scalar x1, Scalar y1, Scalar param) {
  if (!are_floating(d1, d2, x1, y1, param)) return CUBLAS_STATUS_NOT_SUPPORTED;
  return make_rotation(queue, "rotmg",
                       Rotmg{place(d1), place(d2), place(x1), place(y1), place(param)});
}

}  // namespace kermes::cublas::builtin
