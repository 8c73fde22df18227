// Times calls through kermes against the HIP and rocBLAS calls that they stand for, in turns.
// benchmarks/calls.py runs it, with a file that holds its code object in HIP's form. A line has a
// name and nanoseconds: the plain call, the call through kermes, and their difference, first as
// they are, and then with HIP's or rocBLAS's function emptied.
#include <cublas_v2.h>
#include <dlfcn.h>
#include <sys/mman.h>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <future>
#include <initializer_list>
#include <iterator>
#include <string>
#include <vector>

constexpr int TURNS = 201, QUEUED_CALLS = 100, EMPTY_CALLS = 2000;
constexpr int HIP_DEVICE_TO_DEVICE = 3;

extern "C" __global__ void nothing(float*) {}

void check(bool holds, const char* what) {
  if (holds) return;
  fprintf(stderr, "calls.cu: %s\n", what);
  exit(1);
}

// A function of a library that kermes has loaded, or null.
struct Plain {
  Plain(std::initializer_list<const char*> libraries, const char* name) {
    for (const char* library : libraries)
      if (void* loaded = dlopen(library, RTLD_NOW | RTLD_NOLOAD)) code = dlsym(loaded, name);
  }

  template <class... Argument>
  int operator()(Argument... arguments) const {
    return reinterpret_cast<int (*)(Argument...)>(code)(arguments...);
  }

  void* code = nullptr;
};

Plain hip(const char* name) { return {{"libamdhip64.so.6", "libamdhip64.so.7"}, name}; }
Plain rocblas(const char* name) { return {{"librocblas.so.4", "librocblas.so.5"}, name}; }

void* first_argument;
int succeed(void* first) {
  first_argument = first;
  return 0;
}

// For a scope, a function only notes its first argument and succeeds.
class Emptied {
 public:
  explicit Emptied(Plain function) : code_(function.code) {
    void* page = reinterpret_cast<void*>(reinterpret_cast<uintptr_t>(code_) & ~uintptr_t(4095));
    check(!mprotect(page, 8192, PROT_READ | PROT_WRITE | PROT_EXEC), "cannot change HIP's code");
    unsigned char jump[sizeof saved_] = {0x48, 0xB8, 0, 0, 0, 0, 0, 0, 0, 0, 0xFF, 0xE0};
    auto* target = &succeed;  // x86-64: mov rax, target; jmp rax
    memcpy(jump + 2, &target, sizeof target);
    memcpy(saved_, code_, sizeof saved_);
    memcpy(code_, jump, sizeof jump);
  }
  Emptied(const Emptied&) = delete;
  ~Emptied() { memcpy(code_, saved_, sizeof saved_); }

 private:
  void* code_;
  unsigned char saved_[12];
};

// The handle that kermes gives HIP or rocBLAS in a call, so that the plain call can use the same.
template <class Call>
void* handle_in(Plain function, Call call) {
  Emptied emptied(function);
  first_argument = nullptr;
  check(!call(), "a call failed");
  return first_argument;
}

// Holds a stream up for a scope, so that the device does nothing while calls are timed.
class Held {
 public:
  explicit Held(cudaStream_t stream) {
    cudaLaunchHostFunc(stream, wait, this);
    reached_.get_future().wait();
  }
  ~Held() {
    over_.set_value();
    check(!cudaDeviceSynchronize(), "the device failed");
  }

 private:
  static void wait(void* data) {
    auto& held = *static_cast<Held*>(data);
    held.reached_.set_value();
    held.over_.get_future().wait();
  }

  std::promise<void> reached_, over_;
};

template <class Call>
double nanoseconds_each(int count, Call call) {
  int failures = 0;
  auto start = std::chrono::steady_clock::now();
  for (int index = 0; index < count; ++index) failures |= call();
  std::chrono::duration<double, std::nano> time = std::chrono::steady_clock::now() - start;
  check(!failures && !cudaGetLastError(), "a call failed");
  return time.count() / count;
}

double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

template <class Theirs, class Ours>
void compare(const char* name, cudaStream_t stream, Plain function, Theirs theirs, Ours ours) {
  check(!theirs() && !ours() && !cudaDeviceSynchronize(), "a call failed");
  std::vector<double> plain, through, added, share;
  auto queued = [&](auto call) {
    Held held(stream);
    nanoseconds_each(QUEUED_CALLS / 5, call);  // fills the caches
    return nanoseconds_each(QUEUED_CALLS, call);
  };
  for (int turn = 0; turn < TURNS; ++turn) {
    if (turn % 2) plain.push_back(queued(theirs));
    through.push_back(queued(ours));
    if (turn % 2 == 0) plain.push_back(queued(theirs));
    added.push_back(through.back() - plain.back());
  }
  printf("%s,%.1f,%.1f,%.1f", name, median(plain), median(through), median(added));
  if (function.code) {
    Emptied emptied(function);
    for (int turn = 0; turn < TURNS; ++turn)
      share.push_back(nanoseconds_each(EMPTY_CALLS, ours) - nanoseconds_each(EMPTY_CALLS, theirs));
    printf(",%.1f", median(share));
  }
  puts("");
}

// Makes the calls that hipcc would compile the kernel's registration and `<<<>>>` to.
void compare_chevrons(cudaStream_t stream, float* memory, const char* bundle_path) {
  std::ifstream file(bundle_path);
  static std::string bundle(std::istreambuf_iterator<char>(file), {});
  static struct {
    int magic, version;
    const void *data, *unused;
  } wrapper{0x48495046, 1, bundle.data()};
  static char symbol;
  auto add_binary = reinterpret_cast<void* (*)(void*)>(hip("__hipRegisterFatBinary").code);
  hip("__hipRegisterFunction")(add_binary(&wrapper), &symbol, "nothing", "nothing", -1, nullptr,
                               nullptr, nullptr, nullptr, nullptr);
  Plain push = hip("__hipPushCallConfiguration"), pop = hip("__hipPopCallConfiguration"),
        launch = hip("hipLaunchKernel");
  auto theirs = [&] {
    dim3 grid, block;
    size_t shared;
    void *popped, *arguments[] = {&memory};
    push(dim3(1), dim3(1), size_t(0), stream);
    pop(&grid, &block, &shared, &popped);
    return launch(&symbol, grid, block, &arguments[0], shared, popped);
  };
  compare("launch", stream, Plain({}, ""), theirs,
          [&] { return nothing<<<1, 1, 0, stream>>>(memory), 0; });
}

void compare_runtime(cudaStream_t stream, float* memory) {
  Plain launch = hip("hipModuleLaunchKernel"), copy = hip("hipMemcpyAsync"),
        record = hip("hipEventRecord");
  auto our_launch = [&] { return nothing<<<1, 1, 0, stream>>>(memory), 0; };
  void *kernel = handle_in(launch, our_launch), *arguments[] = {&memory};
  compare(
      "module launch", stream, launch,
      [&] { return launch(kernel, 1, 1, 1, 1, 1, 1, 0, stream, &arguments[0], nullptr); },
      our_launch);
  compare(
      "copy", stream, copy,
      [&] { return copy(memory, memory + 64, size_t(64), HIP_DEVICE_TO_DEVICE, stream); },
      [&] { return cudaMemcpyAsync(memory, memory + 64, 64, cudaMemcpyDeviceToDevice, stream); });
  cudaEvent_t event;
  check(!cudaEventCreate(&event), "cannot make an event");
  compare(
      "event", stream, record, [&] { return record(event, stream); },
      [&] { return cudaEventRecord(event, stream); });
}

void compare_cublas(cudaStream_t stream, float* x) {
  cublasHandle_t handle;
  check(!cublasCreate(&handle) && !cublasSetStream(handle, stream), "cuBLAS does not start");
  Plain axpy = rocblas("rocblas_saxpy");
  if (!axpy.code) return;
  float one = 1, *y = x + 64;
  auto our_axpy = [&] { return cublasSaxpy(handle, 16, &one, x, 1, y, 1); };
  void* lane = handle_in(axpy, our_axpy);
  if (!lane) return;  // rocBLAS has no kernels for this GPU
  compare("cuBLAS", stream, axpy, [&] { return axpy(lane, 16, &one, x, 1, y, 1); }, our_axpy);
}

int main(int count, char** words) {
  check(count == 2, "the bundle is missing");
  cudaStream_t stream;
  float* memory;
  check(!cudaStreamCreate(&stream) && !cudaMalloc(&memory, 4096) && !cudaMemset(memory, 0, 4096),
        "there is no device");
  compare_chevrons(stream, memory, words[1]);
  compare_runtime(stream, memory);
  compare_cublas(stream, memory);
}
