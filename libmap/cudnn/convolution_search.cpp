// Choosing convolution algorithms. MIOpen picks the kernel, so cuDNN's algorithm numbers decide
// only whether that must be deterministic.
#include <algorithm>

#include "bodies.h"
#include "checks.h"
#include "convolution.h"
#include "miopen.h"

namespace kermes::dnn {

int algorithm_count(Pass pass) {
  if (pass == Pass::forward) return CUDNN_CONVOLUTION_FWD_ALGO_COUNT;
  if (pass == Pass::backward_data) return CUDNN_CONVOLUTION_BWD_DATA_ALGO_COUNT;
  return CUDNN_CONVOLUTION_BWD_FILTER_ALGO_COUNT;
}

bool is_deterministic(Pass pass, int algorithm) {
  // cuDNN's forward algorithms all are, but that would bar MIOpen's fastest kernels for everyone.
  if (pass == Pass::forward) return algorithm == CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_GEMM;
  if (pass == Pass::backward_data) return algorithm != CUDNN_CONVOLUTION_BWD_DATA_ALGO_0;
  return algorithm != CUDNN_CONVOLUTION_BWD_FILTER_ALGO_0 &&
         algorithm != CUDNN_CONVOLUTION_BWD_FILTER_ALGO_3;
}

namespace {

struct Problem {
  Pass pass;
  cudnnHandle_t handle;
  const cudnnConvolutionStruct* settings;
  const Layout *x, *w, *y;

  cudnnStatus_t check(Convolution* c) const { return describe(pass, handle, settings, x, w, y, c); }
};

// Indexed by whether the algorithm is deterministic. A heuristic leaves them at -1.
struct Milliseconds {
  float of[2] = {-1, -1};
};

// Programs count on algorithm 0 to need no workspace. There the handle lends what MIOpen wants.
size_t workspace_of(cudnnHandle_t handle, Convolution c, int algorithm) {
  c.deterministic = is_deterministic(c.pass, algorithm);
  return algorithm == 0 ? 0 : miopen::workspace_size(handle, c).value_or(0);
}

cudnnStatus_t workspace_size(const Problem& problem, int algorithm, size_t* bytes) {
  DNN_REQUIRE(bytes && algorithm >= 0 && algorithm < algorithm_count(problem.pass));
  Convolution c;
  DNN_TRY(problem.check(&c));
  *bytes = workspace_of(problem.handle, c, algorithm);
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t maximum_count(Pass pass, cudnnHandle_t handle, int* count) {
  DNN_REQUIRE(handle && count);
  *count = algorithm_count(pass);
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t measure(cudnnHandle_t handle, const Convolution& c, Workspace workspace,
                      float* milliseconds) {
  miopen::tune(handle, c);
  DNN_TRY(convolve(handle, c, {}, workspace));  // the first run loads the kernels
  cudaEvent_t start = nullptr, stop = nullptr;
  bool is_timed = cudaEventCreate(&start) == cudaSuccess && cudaEventCreate(&stop) == cudaSuccess &&
                  cudaEventRecord(start, handle->stream) == cudaSuccess &&
                  convolve(handle, c, {}, workspace) == CUDNN_STATUS_SUCCESS &&
                  cudaEventRecord(stop, handle->stream) == cudaSuccess &&
                  cudaEventSynchronize(stop) == cudaSuccess &&
                  cudaEventElapsedTime(milliseconds, start, stop) == cudaSuccess;
  for (cudaEvent_t event : {start, stop}) {
    if (event) cudaEventDestroy(event);
  }
  return is_timed ? CUDNN_STATUS_SUCCESS : CUDNN_STATUS_EXECUTION_FAILED;
}

cudnnStatus_t measure_both(cudnnHandle_t handle, Convolution c, Workspace workspace,
                           Milliseconds* times) {
  DNN_TRY(measure(handle, c, workspace, &times->of[false]));
  times->of[true] = times->of[false];  // the built-in kernels are deterministic anyway
  if (!miopen::workspace_size(handle, c)) return CUDNN_STATUS_SUCCESS;
  c.deterministic = true;
  return measure(handle, c, workspace, &times->of[true]);
}

template <class Result>
struct Results {
  int requested;
  int* returned;
  Result* array;

  bool are_valid() const { return requested > 0 && returned && array; }

  // Lists the algorithms, best first. None asks for more than `limit` bytes.
  void fill(cudnnHandle_t handle, const Convolution& c, Milliseconds times, size_t limit) const {
    Result all[CUDNN_CONVOLUTION_FWD_ALGO_COUNT] = {};
    int count = algorithm_count(c.pass);
    for (int algorithm = 0; algorithm < count; ++algorithm) {
      Result& result = all[algorithm];
      bool deterministic = is_deterministic(c.pass, algorithm);
      result.algo = static_cast<decltype(result.algo)>(algorithm);
      // With less than it wants, an algorithm still runs, on the handle's memory.
      result.memory = std::min(workspace_of(handle, c, algorithm), limit);
      result.time = times.of[deterministic];
      result.determinism = deterministic ? CUDNN_DETERMINISTIC : CUDNN_NON_DETERMINISTIC;
      result.mathType = c.settings.math_type;
    }
    auto is_better = [](const Result& a, const Result& b) {
      return a.time != b.time ? a.time < b.time : a.determinism < b.determinism;
    };
    *returned = std::min(requested, count);
    for (int rank = 0; rank < *returned; ++rank) {
      Result* best = std::min_element(all + rank, all + count, is_better);
      array[rank] = *best;
      std::move_backward(all + rank, best, best + 1);
    }
  }
};

template <class Result>
Results(int, int*, Result*) -> Results<Result>;

template <class Result>
cudnnStatus_t algorithm_heuristic(const Problem& problem, Results<Result> results) {
  DNN_REQUIRE(results.are_valid());
  Convolution c;
  DNN_TRY(problem.check(&c));
  results.fill(problem.handle, c, {}, SIZE_MAX);
  return CUDNN_STATUS_SUCCESS;
}

template <class Result>
cudnnStatus_t algorithm_search(const Problem& problem, const void* x, const void* w, const void* y,
                               Workspace workspace, Results<Result> results) {
  DNN_REQUIRE(results.are_valid() && x && w && y);
  Convolution c;
  DNN_TRY(problem.check(&c));
  c.x = {c.x, x};
  c.w = {c.w, w};
  c.y = {c.y, y};
  Milliseconds times;
  DNN_TRY(measure_both(problem.handle, c, workspace, &times));
  results.fill(problem.handle, c, times, workspace.bytes);
  return CUDNN_STATUS_SUCCESS;
}

// The search on tensors of our own.
template <class Result>
cudnnStatus_t algorithm_search(const Problem& problem, Results<Result> results) {
  DNN_REQUIRE(results.are_valid());
  Convolution c;
  DNN_TRY(problem.check(&c));
  cudnnHandle_t handle = problem.handle;
  Scratch x(handle, c.x.bytes()), w(handle, c.w.bytes()), y(handle, c.y.bytes());
  if (!x.data() || !w.data() || !y.data()) return CUDNN_STATUS_ALLOC_FAILED;
  for (auto [tensor, memory] : {std::pair{&c.x, &x}, {&c.w, &w}, {&c.y, &y}}) {
    tensor->data = memory->data();
    cudaMemsetAsync(tensor->data, 0, tensor->bytes(), handle->stream);
  }
  Milliseconds times;
  DNN_TRY(measure_both(handle, c, {}, &times));
  results.fill(handle, c, times, SIZE_MAX);
  return CUDNN_STATUS_SUCCESS;
}

}  // namespace
}  // namespace kermes::dnn

namespace kermes::cudnn::api {
using namespace dnn;
using Data = cudnnTensorDescriptor_t;
using Filter = cudnnFilterDescriptor_t;
using Settings = cudnnConvolutionDescriptor_t;

cudnnStatus_t GetConvolutionForwardAlgorithmMaxCount(cudnnHandle_t handle, int* count) {
  return maximum_count(Pass::forward, handle, count);
}

cudnnStatus_t GetConvolutionForwardWorkspaceSize(cudnnHandle_t handle, Data x, Filter w,
                                                 Settings settings, Data y,
                                                 cudnnConvolutionFwdAlgo_t algorithm,
                                                 size_t* bytes) {
  return workspace_size({Pass::forward, handle, settings, x, w, y}, algorithm, bytes);
}

cudnnStatus_t GetConvolutionForwardAlgorithm_v7(cudnnHandle_t handle, Data x, Filter w,
                                                Settings settings, Data y, int requested,
                                                int* returned,
                                                cudnnConvolutionFwdAlgoPerf_t* results) {
  return algorithm_heuristic({Pass::forward, handle, settings, x, w, y},
                             Results{requested, returned, results});
}

cudnnStatus_t FindConvolutionForwardAlgorithm(cudnnHandle_t handle, Data x, Filter w,
                                              Settings settings, Data y, int requested,
                                              int* returned,
                                              cudnnConvolutionFwdAlgoPerf_t* results) {
  return algorithm_search({Pass::forward, handle, settings, x, w, y},
                          Results{requested, returned, results});
}

cudnnStatus_t FindConvolutionForwardAlgorithmEx(cudnnHandle_t handle, Data x, const void* xData,
                                                Filter w, const void* wData, Settings settings,
                                                Data y, void* yData, int requested, int* returned,
                                                cudnnConvolutionFwdAlgoPerf_t* results,
                                                void* workspace, size_t bytes) {
  return algorithm_search({Pass::forward, handle, settings, x, w, y}, xData, wData, yData,
                          {workspace, bytes}, Results{requested, returned, results});
}

cudnnStatus_t GetConvolutionBackwardDataAlgorithmMaxCount(cudnnHandle_t handle, int* count) {
  return maximum_count(Pass::backward_data, handle, count);
}

cudnnStatus_t GetConvolutionBackwardDataWorkspaceSize(cudnnHandle_t handle, Filter w, Data y,
                                                      Settings settings, Data x,
                                                      cudnnConvolutionBwdDataAlgo_t algorithm,
                                                      size_t* bytes) {
  return workspace_size({Pass::backward_data, handle, settings, x, w, y}, algorithm, bytes);
}

cudnnStatus_t GetConvolutionBackwardDataAlgorithm_v7(cudnnHandle_t handle, Filter w, Data y,
                                                     Settings settings, Data x, int requested,
                                                     int* returned,
                                                     cudnnConvolutionBwdDataAlgoPerf_t* results) {
  return algorithm_heuristic({Pass::backward_data, handle, settings, x, w, y},
                             Results{requested, returned, results});
}

cudnnStatus_t FindConvolutionBackwardDataAlgorithm(cudnnHandle_t handle, Filter w, Data y,
                                                   Settings settings, Data x, int requested,
                                                   int* returned,
                                                   cudnnConvolutionBwdDataAlgoPerf_t* results) {
  return algorithm_search({Pass::backward_data, handle, settings, x, w, y},
                          Results{requested, returned, results});
}

cudnnStatus_t FindConvolutionBackwardDataAlgorithmEx(cudnnHandle_t handle, Filter w,
                                                     const void* wData, Data y, const void* yData,
                                                     Settings settings, Data x, void* xData,
                                                     int requested, int* returned,
                                                     cudnnConvolutionBwdDataAlgoPerf_t* results,
                                                     void* workspace, size_t bytes) {
  return algorithm_search({Pass::backward_data, handle, settings, x, w, y}, xData, wData, yData,
                          {workspace, bytes}, Results{requested, returned, results});
}

cudnnStatus_t GetConvolutionBackwardFilterAlgorithmMaxCount(cudnnHandle_t handle, int* count) {
  return maximum_count(Pass::backward_filter, handle, count);
}

cudnnStatus_t GetConvolutionBackwardFilterWorkspaceSize(cudnnHandle_t handle, Data x, Data y,
                                                        Settings settings, Filter w,
                                                        cudnnConvolutionBwdFilterAlgo_t algorithm,
                                                        size_t* bytes) {
  return workspace_size({Pass::backward_filter, handle, settings, x, w, y}, algorithm, bytes);
}

cudnnStatus_t GetConvolutionBackwardFilterAlgorithm_v7(
    cudnnHandle_t handle, Data x, Data y, Settings settings, Filter w, int requested, int* returned,
    cudnnConvolutionBwdFilterAlgoPerf_t* results) {
  return algorithm_heuristic({Pass::backward_filter, handle, settings, x, w, y},
                             Results{requested, returned, results});
}

cudnnStatus_t FindConvolutionBackwardFilterAlgorithm(cudnnHandle_t handle, Data x, Data y,
                                                     Settings settings, Filter w, int requested,
                                                     int* returned,
                                                     cudnnConvolutionBwdFilterAlgoPerf_t* results) {
  return algorithm_search({Pass::backward_filter, handle, settings, x, w, y},
                          Results{requested, returned, results});
}

cudnnStatus_t FindConvolutionBackwardFilterAlgorithmEx(cudnnHandle_t handle, Data x,
                                                       const void* xData, Data y, const void* yData,
                                                       Settings settings, Filter w, void* wData,
                                                       int requested, int* returned,
                                                       cudnnConvolutionBwdFilterAlgoPerf_t* results,
                                                       void* workspace, size_t bytes) {
  return algorithm_search({Pass::backward_filter, handle, settings, x, w, y}, xData, wData, yData,
                          {workspace, bytes}, Results{requested, returned, results});
}

}  // namespace kermes::cudnn::api
