// What device printf writes and returns, and what a failed assertion or a trap does to a device.
#include <unistd.h>

#include <cassert>
#include <string>

#include "status.h"

// The same call on both sides: the host's C library says what is right.
#define EACH_FORMAT(print)                                                                      \
  print("plain, 100%%\n");                                                                      \
  print("%d %i %u %o %x %X %c|\n", -one, 2 * one, -one, 8 * one, 255 * one, 0xABC, 'k');        \
  print("%c %lld %d %lu %hd %llx\n", 'a', -(1ll << 40), one, ~0ul, short(-3), 1ull << 63);      \
  print("%d %f %.2e %g %G %a %10.3f|\n", one, 1.5f * one, 12345.678, 1e-7, 1e20, 0.75, -2.5);   \
  print("[%5d] [%-5d] [%+d] [% d] [%05d] [%#x] [%*d]\n", one, one, one, one, one, 255, 4, one); \
  print("%s|%8s|%-8s|%.3s|%s|%s\n", "text", "right", "left", "cut short", "", "12345678");      \
  print("%p %d\n", (void*)0x1234, one);

__global__ void formats(int one){EACH_FORMAT(printf)}

__global__ void results(int* returned) {
  returned[0] = printf("no arguments\n");
  returned[1] = printf("%d%% %s %f\n", 1, "two", 3.0);
}

__global__ void lines(int round) { printf("%d:%d:%d\n", round, blockIdx.x, threadIdx.x); }
__global__ void check_index(int bad) { assert(threadIdx.x != bad); }
__global__ void trap() { __trap(); }

// What `action` writes to a stream, up to the next synchronisation.
template <class Action>
std::string captured(FILE* stream, Action action, cudaError_t expected = cudaSuccess) {
  FILE* file = tmpfile();
  fflush(stream);
  int original = dup(fileno(stream));
  dup2(fileno(file), fileno(stream));
  action();
  cudaError_t status = cudaDeviceSynchronize();
  fflush(stream);
  dup2(original, fileno(stream));
  EXPECT_EQ(status, expected);
  std::string text;
  rewind(file);
  for (int letter; (letter = fgetc(file)) != EOF;) text += char(letter);
  fclose(file);
  return text;
}

void printing() {
  int one = 1;
  EXPECT(captured(stdout, [&] { formats<<<1, 1>>>(one); }) ==
         captured(stdout, [&] { EACH_FORMAT(printf) }));
  Buffer<int> returned(2);
  captured(stdout, [&] { results<<<1, 1>>>(returned.get()); });
  EXPECT(returned.read() == std::vector<int>{0, 3});

  std::istringstream text(captured(stdout, [] {
    for (int round = 0; round < 2; ++round) lines<<<3, 70>>>(round);
  }));
  std::vector<int> times(2 * 3 * 70);
  int index = 0, round, block, thread;
  for (std::string line; getline(text, line); ++index) {
    EXPECT(sscanf(line.c_str(), "%d:%d:%d", &round, &block, &thread) == 3 && round == index / 210);
    ++times.at(round * 210 + block * 70 + thread);
  }
  EXPECT(times == std::vector<int>(420, 1));
}

void expect_stuck_until_reset(cudaError_t failure) {
  void* memory;
  EXPECT_EQ(cudaGetLastError(), failure);
  EXPECT_EQ(cudaMalloc(&memory, 4), failure);
  EXPECT_EQ(cudaDeviceSynchronize(), failure);
  OK(cudaDeviceReset());
  cudaGetLastError();
}

void failures() {
  EXPECT(captured(stderr, [] { check_index<<<2, 64>>>(64); }).empty());
  std::string text = captured(stderr, [] { check_index<<<1, 64>>>(37); }, cudaErrorAssert);
  EXPECT(text.find("messages.cu:") != text.npos);
  EXPECT(text.find(": void check_index(int): block: [0,0,0], thread: [37,0,0] "
                   "Assertion `threadIdx.x != bad` failed.\n") != text.npos);
  expect_stuck_until_reset(cudaErrorAssert);
  captured(stderr, [] { trap<<<1, 1>>>(); }, cudaErrorLaunchFailure);
  expect_stuck_until_reset(cudaErrorLaunchFailure);
  EXPECT(captured(stdout, [] { lines<<<1, 1>>>(9); }) == "9:0:0\n");
}

int main() {
  printing();
  failures();
  return check::verdict();
}
