// Copies and fills of bytes, rows, boxes and device variables, against plain loops.
#include <algorithm>
#include <random>

#include "status.h"

using Bytes = std::vector<unsigned char>;

__constant__ int weights[4] = {1, 2, 3, 4};
static __device__ int sums[2];
namespace inner {
__device__ int* target;
}

__global__ void add_weights() {
  sums[1] = weights[0] + weights[1] + weights[2] + weights[3];
  *inner::target = 99;
}

std::mt19937 random_numbers(1);
size_t below(size_t limit) { return random_numbers() % limit; }

Bytes noise(size_t count) {
  Bytes bytes(count);
  for (auto& byte : bytes) byte = below(256);
  return bytes;
}

void bytes(cudaStream_t stream) {
  Bytes expected = noise(1000), back(1000);
  Buffer<unsigned char> first(1000), second(1000);
  OK(cudaMemcpyAsync(first.get(), expected.data(), 1000, cudaMemcpyHostToDevice, stream));
  OK(cudaMemsetAsync(first.get() + 3, 0x1AB, 101, stream));
  OK(cudaMemcpy(second.get(), first.get(), 1000, cudaMemcpyDeviceToDevice));
  OK(cudaMemset(second.get() + 999, 7, 1));
  OK(cudaMemcpy(back.data(), second.get(), 1000, cudaMemcpyDefault));
  std::fill_n(&expected[3], 101, 0xAB);
  expected[999] = 7;
  EXPECT(back == expected);
  FAILS(cudaErrorInvalidMemcpyDirection,
        cudaMemcpy(first.get(), back.data(), 4, cudaMemcpyKind(7)));
  OK(cudaMemcpy(nullptr, nullptr, 0, cudaMemcpyHostToDevice));
}

void rows(cudaStream_t stream) {
  constexpr size_t WIDTH = 37, HEIGHT = 9;
  unsigned char* image;
  size_t pitch;
  OK(cudaMallocPitch(&image, &pitch, WIDTH, HEIGHT));
  EXPECT(pitch >= WIDTH && pitch % 32 == 0);
  Bytes expected = noise(WIDTH * HEIGHT), back(WIDTH * HEIGHT);
  OK(cudaMemcpy2D(image, pitch, expected.data(), WIDTH, WIDTH, HEIGHT, cudaMemcpyHostToDevice));
  OK(cudaMemset2D(image + pitch + 2, pitch, 1, 5, 3));
  OK(cudaMemset2DAsync(image + 6 * pitch, pitch, 2, WIDTH, 3, stream));
  OK(cudaMemcpy2DAsync(back.data(), WIDTH, image, pitch, WIDTH, HEIGHT, cudaMemcpyDeviceToHost,
                       stream));
  OK(cudaStreamSynchronize(stream));
  for (size_t y = 1; y < 4; ++y) std::fill_n(&expected[y * WIDTH + 2], 5, 1);
  std::fill_n(&expected[6 * WIDTH], 3 * WIDTH, 2);
  EXPECT(back == expected);
  FAILS(cudaErrorInvalidPitchValue,
        cudaMemcpy2D(image, pitch, back.data(), WIDTH - 1, WIDTH, 2, cudaMemcpyHostToDevice));
  OK(cudaFree(image));
}

// Each round copies a random box in, between two places on the device, and fills a corner.
void boxes(cudaStream_t stream) {
  const cudaExtent whole = {21, 6, 4};
  auto at = [&](size_t x, size_t y, size_t z) { return (z * whole.height + y) * whole.width + x; };
  auto on_host = [&](Bytes& bytes) {
    return make_cudaPitchedPtr(bytes.data(), whole.width, whole.width, whole.height);
  };
  cudaPitchedPtr source, destination;
  OK(cudaMalloc3D(&source, whole));
  OK(cudaMalloc3D(&destination, whole));
  OK(cudaMemset3D(destination, 0, whole));
  Bytes original = noise(at(0, 0, whole.depth)), expected(original.size()), back(original.size());
  cudaMemcpy3DParms in = {0, {}, on_host(original), 0, {}, source, whole, cudaMemcpyHostToDevice};
  cudaMemcpy3DParms out = {0, {}, destination, 0, {}, on_host(back), whole, cudaMemcpyDeviceToHost};
  OK(cudaMemcpy3D(&in));

  for (int round = 0; round < 12; ++round) {
    cudaExtent size = {1 + below(whole.width), 1 + below(whole.height), 1 + below(whole.depth)};
    auto corner = [&] {
      return cudaPos{below(whole.width - size.width + 1), below(whole.height - size.height + 1),
                     below(whole.depth - size.depth + 1)};
    };
    cudaPos from = corner(), to = corner();
    cudaMemcpy3DParms across = {0,  from,        source, 0,
                                to, destination, size,   cudaMemcpyDeviceToDevice};
    OK(round % 3 ? cudaMemcpy3DAsync(&across, stream)
                 : cudaMemset3DAsync(destination, round, size, stream));
    for (size_t z = 0; z < size.depth; ++z)
      for (size_t y = 0; y < size.height; ++y) {
        if (round % 3 == 0)
          std::fill_n(&expected[at(0, y, z)], size.width, round);
        else
          std::copy_n(&original[at(from.x, from.y + y, from.z + z)], size.width,
                      &expected[at(to.x, to.y + y, to.z + z)]);
      }
    OK(cudaMemcpy3D(&out));
    EXPECT(back == expected);
  }
  in.dstPos.y = 1;
  FAILS(cudaErrorInvalidValue, cudaMemcpy3D(&in));
}

void variables(cudaStream_t stream) {
  int replacement[2] = {30, 40}, sum, both[2], *address;
  size_t size;
  OK(cudaGetSymbolSize(&size, weights));
  EXPECT_EQ(size, sizeof weights);
  OK(cudaGetSymbolAddress((void**)&address, sums));
  OK(cudaMemcpyToSymbol(inner::target, &address, sizeof address));
  OK(cudaMemcpyToSymbolAsync(weights, replacement, 8, 8, cudaMemcpyHostToDevice, stream));
  add_weights<<<1, 1, 0, stream>>>();
  OK(cudaMemcpyFromSymbolAsync(&sum, sums, 4, 4, cudaMemcpyDeviceToHost, stream));
  OK(cudaMemcpyFromSymbol(both, sums, sizeof both));
  EXPECT(sum == 73 && both[0] == 99 && both[1] == 73);
  FAILS(cudaErrorInvalidValue, cudaMemcpyToSymbol(weights, replacement, 8, 12));
  FAILS(cudaErrorInvalidSymbol, cudaMemcpyToSymbol(sum, replacement, 4));
  FAILS(cudaErrorInvalidMemcpyDirection,
        cudaMemcpyToSymbol(weights, both, 4, 0, cudaMemcpyDeviceToHost));
}

int main() {
  cudaStream_t stream;
  OK(cudaStreamCreate(&stream));
  bytes(stream);
  rows(stream);
  boxes(stream);
  variables(stream);
  return check::verdict();
}
