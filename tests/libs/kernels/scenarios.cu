// What cuBLAS's built-in kernels must get right beyond small, ordinary operands. The argument names
// a scenario. Operands are small integers wherever that makes every order of summation exact.
#include <cublas_v2.h>

#include <cmath>
#include <string>
#include <thread>

#include "check.h"

#define BLAS(...) EXPECT((__VA_ARGS__) == CUBLAS_STATUS_SUCCESS)

using Floats = std::vector<float>;
const float ZERO = 0, ONE = 1, TWO = 2;

struct Handle {
  Handle() { BLAS(cublasCreate(&handle)); }
  ~Handle() { BLAS(cublasDestroy(handle)); }
  operator cublasHandle_t() const { return handle; }
  cublasHandle_t handle;
};

Floats integers(size_t count, unsigned seed) {
  Floats values(count);
  for (float& value : values) value = int((seed = seed * 1664525 + 1013904223) >> 29) - 3;
  return values;
}

void long_vectors() {
  Handle blas;
  const int n = 20011;
  Floats x = integers(n, 1), y = integers(n, 2);
  for (float& value : x) value += 4;
  x[0] = NAN;
  x[15000] = x[4500] = x[4757] = -9;
  x[19999] = x[2049] = 0.5;
  Buffer<float> on_x(x), on_y(y);
  int highest, lowest;
  BLAS(cublasIsamax(blas, n, on_x.get(), 1, &highest));
  BLAS(cublasIsamin(blas, n, on_x.get(), 1, &lowest));
  EXPECT_EQ(highest, 4501);
  EXPECT_EQ(lowest, 2050);

  float got, want = 0;
  for (int i = 1; i < n; ++i) want += x[i] * y[n - 1 - i];
  BLAS(cublasSdot(blas, n - 1, on_x.get() + 1, 1, on_y.get(), -1, &got));
  EXPECT_EQ(got, want);
  BLAS(cublasSnrm2(blas, n, on_x.get(), 1, &got));
  EXPECT(std::isnan(got));
}

// The squares overflow or vanish, and the last pairs straddle a boundary between two scales.
void extreme_norms() {
  Handle blas;
  for (int exponent : {125, -145, -65, 38}) {
    Buffer<float> x({ldexpf(3, exponent), 0, ldexpf(-4.5, exponent), ldexpf(1, exponent)});
    float norm;
    BLAS(cublasSnrm2(blas, 4, x.get(), 1, &norm));
    EXPECT(fabs(norm / ldexp(5.5, exponent) - 1) < 2e-7);
  }
  for (int exponent : {1021, -1070, -513, 484}) {
    Buffer<double> x({ldexp(3, exponent), 0, ldexp(-4.5, exponent), ldexp(1, exponent)});
    double norm;
    BLAS(cublasDnrm2(blas, 4, x.get(), 1, &norm));
    EXPECT(fabs(norm / ldexp(5.5, exponent) - 1) < 4e-16);
  }
}

void zero_increments() {
  Handle blas;
  Buffer<float> x(Floats{1, 2, 3}), y(Floats{10, 20, 30});
  BLAS(cublasSaxpy(blas, 3, &TWO, x.get(), 0, y.get(), 1));
  EXPECT(y.read() == Floats{12, 22, 32});
  BLAS(cublasSaxpy(blas, 3, &ONE, x.get(), 1, y.get(), 0));
  EXPECT(y.read() == Floats{18, 22, 32});
}

void products_of_several_tiles() {
  Handle blas;
  const int m = 131, n = 66, k = 37;
  const Floats A = integers(m * k, 3), B = integers(k * n, 4);
  Buffer<float> on_A(A), on_B(B);
  for (bool transposed : {false, true}) {
    Floats want(m * n);
    for (int i = 0; i < m; ++i)
      for (int j = 0; j < n; ++j)
        for (int t = 0; t < k; ++t)
          want[i + j * m] += transposed ? A[t + i * k] * B[j + t * n] : A[i + t * m] * B[t + j * k];
    const auto op = transposed ? CUBLAS_OP_T : CUBLAS_OP_N;
    const int lda = transposed ? k : m, ldb = transposed ? n : k;
    Buffer<float> C(Floats(m * n, NAN)), y(Floats(m, NAN));
    BLAS(cublasSgemm(blas, op, op, m, n, k, &ONE, on_A.get(), lda, on_B.get(), ldb, &ZERO, C.get(),
                     m));
    EXPECT(C.read() == want);
    BLAS(cublasSgemv(blas, op, lda, m + k - lda, &ONE, on_A.get(), lda, on_B.get(),
                     transposed ? n : 1, &ZERO, y.get(), 1));
    EXPECT(y.read() == Floats(want.begin(), want.begin() + m));
  }
}

// The triangle that is not stored, and a unit diagonal, hold NaNs.
void triangles_of_several_tiles() {
  Handle blas;
  const int size = 70, count = 11;
  const Floats X = integers(size * count, 5), entries = integers(size * size, 6);
  for (int choice = 0; choice < 16; ++choice) {
    const bool right = choice & 1, upper = choice & 2, transposed = choice & 4, unit = choice & 8;
    Floats A(size * size, NAN), B(size * count);
    for (int i = 0; i < size; ++i)
      for (int j = upper ? i : 0; j <= (upper ? size - 1 : i); ++j) {
        const float entry = i != j ? entries[i + j * size] : unit ? 1 : 2;
        if (i != j || !unit) A[i + j * size] = entry;
        const int equation = transposed != right ? j : i, unknown = i + j - equation;
        for (int c = 0; c < count; ++c) {
          auto at = [&](int along) { return right ? c + along * count : along + c * size; };
          B[at(equation)] += entry * X[at(unknown)] / 2;
        }
      }
    Buffer<float> on_A(A), on_B(B);
    const int m = right ? count : size, n = right ? size : count;
    BLAS(cublasStrsm(blas, right ? CUBLAS_SIDE_RIGHT : CUBLAS_SIDE_LEFT,
                     upper ? CUBLAS_FILL_MODE_UPPER : CUBLAS_FILL_MODE_LOWER,
                     transposed ? CUBLAS_OP_T : CUBLAS_OP_N,
                     unit ? CUBLAS_DIAG_UNIT : CUBLAS_DIAG_NON_UNIT, m, n, &TWO, on_A.get(), size,
                     on_B.get(), m));
    EXPECT(on_B.read() == X);
  }
}

// The host cannot see these factors, so the kernels must leave the operands alone.
void zero_factors_on_the_device() {
  Handle blas;
  BLAS(cublasSetPointerMode(blas, CUBLAS_POINTER_MODE_DEVICE));
  Buffer<float> factors(Floats{0, 2}), nans(Floats(4, NAN)), C(Floats{1, 2, 3, 4});
  const float *zero = factors.get(), *two = zero + 1, *A = nans.get();
  const auto N = CUBLAS_OP_N;
  BLAS(cublasSgemm(blas, N, N, 2, 2, 2, zero, A, 2, A, 2, two, C.get(), 2));
  BLAS(cublasSgemv(blas, N, 2, 2, zero, A, 2, A, 1, two, C.get(), 1));
  BLAS(cublasSger(blas, 2, 2, zero, A, 1, A, 1, C.get(), 2));
  BLAS(cublasSaxpy(blas, 4, zero, A, 1, C.get(), 1));
  BLAS(cublasSgeam(blas, N, N, 2, 2, zero, A, 2, two, C.get(), 2, C.get(), 2));
  EXPECT(C.read() == Floats{8, 16, 12, 16});
  BLAS(cublasStrsm(blas, CUBLAS_SIDE_LEFT, CUBLAS_FILL_MODE_LOWER, N, CUBLAS_DIAG_NON_UNIT, 2, 2,
                   zero, A, 2, C.get(), 2));
  EXPECT(C.read() == Floats(4, 0));
}

// More blocks than a grid has.
void wide_matrix() {
  Handle blas;
  const int n = 65535 * 16 + 21;
  const Floats y = integers(n, 7);
  Buffer<float> x(Floats{0.5}), on_y(y), A((Floats(n)));
  BLAS(cublasSger(blas, 1, n, &TWO, x.get(), 1, on_y.get(), 1, A.get(), 1));
  EXPECT(A.read() == y);
}

// Queues sums on two streams in turn, through one handle, and waits only at the end.
void sum_on(int device) {
  OK(cudaSetDevice(device));
  Handle blas;
  cudaStream_t streams[2];
  for (auto& stream : streams) OK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  Buffer<float> x(Floats(9000, device + 1)), sums(6);
  OK(cudaDeviceSynchronize());
  BLAS(cublasSetPointerMode(blas, CUBLAS_POINTER_MODE_DEVICE));
  for (int i = 0; i < 6; ++i) {
    BLAS(cublasSetStream(blas, streams[i % 2]));
    BLAS(cublasSasum(blas, 9000 - i, x.get(), 1, sums.get() + i));
  }
  const Floats got = sums.read();
  for (int i = 0; i < 6; ++i) EXPECT_EQ(got[i], (9000 - i) * (device + 1));
}

void threads_devices_and_reset() {
  std::vector<std::thread> threads;
  for (int i = 0; i < 4; ++i) threads.emplace_back(sum_on, i % 2);
  for (auto& thread : threads) thread.join();
  OK(cudaDeviceReset());
  sum_on(0);
}

void no_compiler() {
  Handle blas;
  Buffer<float> x(Floats{3});
  for (int i = 0; i < 2; ++i)
    EXPECT_EQ(cublasSscal(blas, 1, &TWO, x.get(), 1), CUBLAS_STATUS_NOT_SUPPORTED);
  EXPECT_EQ(x.read()[0], 3);
}

int main(int, char** arguments) {
#define SCENARIO(name) \
  if (arguments[1] == std::string(#name)) return name(), check::verdict();
  SCENARIO(long_vectors)
  SCENARIO(extreme_norms)
  SCENARIO(zero_increments)
  SCENARIO(products_of_several_tiles)
  SCENARIO(triangles_of_several_tiles)
  SCENARIO(zero_factors_on_the_device)
  SCENARIO(wide_matrix)
  SCENARIO(threads_devices_and_reset)
  SCENARIO(no_compiler)
  return 2;
}
