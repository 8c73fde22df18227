// Where capture meets HIP: the guard on its functions, and the capture of ROCm's libraries.
#include <type_traits>

#include "graph.h"

namespace kermes::runtime {
namespace {

Hip unguarded;

template <class Argument>
cudaError_t check(Argument argument) {
  if constexpr (std::is_same_v<Argument, hipStream_t>)
    return check_real_work(reinterpret_cast<cudaStream_t>(argument));
  if constexpr (std::is_same_v<Argument, hipEvent_t>)
    return check_real_event(reinterpret_cast<cudaEvent_t>(argument));
  return cudaSuccess;
}

template <auto slot, class... Argument>
void guard(hipError_t (*&function)(Argument...)) {
  if constexpr ((... ||
                 (std::is_same_v<Argument, hipStream_t> || std::is_same_v<Argument, hipEvent_t>))) {
    function = [](Argument... arguments) {
      cudaError_t status = cudaSuccess;
      if (any_capture()) ((status = status ? status : check(arguments)), ...);
      // HIP has the same numbers for the errors of capture.
      return status ? hipError_t(status) : (unguarded.*slot)(arguments...);
    };
  }
}

template <auto slot, class Function>
void guard(Function&) {}

// What a library put into a stream during one call, as a graph of HIP's.
struct LibraryWork : graphs::Work {
  explicit LibraryWork(hipGraph_t graph) : graph(graph) {}

  ~LibraryWork() override {
    graphs::discard([graph = graph, exec = exec] {
      if (exec) hip.hipGraphExecDestroy(exec);
      hip.hipGraphDestroy(graph);
    });
  }

  cudaError_t run(cudaStream_t stream) const override {
    std::lock_guard lock(mutex);
    return to_cuda(hip.hipGraphLaunch(exec, to_hip(stream)));
  }

  const hipGraph_t graph;
  hipGraphExec_t exec = nullptr;
  mutable std::mutex mutex;
};

}  // namespace

void guard_hip() {
  unguarded = hip;
#define X(name) guard<&Hip::name>(hip.name);
  HIP_FUNCTIONS(X)
#undef X
  // These put nothing into a stream.
  hip.hipStreamGetDevice = unguarded.hipStreamGetDevice;
  hip.hipStreamGetFlags = unguarded.hipStreamGetFlags;
  hip.hipStreamGetPriority = unguarded.hipStreamGetPriority;
}

cudaError_t api::IsAnyCapture(int* answer) {
  *answer = any_capture();
  return cudaSuccess;
}

cudaError_t api::BeginLibraryCapture(cudaStream_t proxy) {
  graphs::collect_garbage();
  return to_cuda(hip.hipStreamBeginCapture(to_hip(proxy), hipStreamCaptureModeRelaxed));
}

cudaError_t api::EndLibraryCapture(cudaStream_t proxy, cudaStream_t stream, int keeps) {
  hipGraph_t graph = nullptr;
  TRY(hip.hipStreamEndCapture(to_hip(proxy), &graph));
  auto work = std::make_shared<LibraryWork>(graph);
  size_t count = 0;
  TRY(hip.hipGraphGetNodes(graph, nullptr, &count));
  if (!keeps || !count) return cudaSuccess;
  std::vector<hipGraphNode_t> nodes(count);
  TRY(hip.hipGraphGetNodes(graph, nodes.data(), &count));
  for (hipGraphNode_t node : nodes) {
    hipGraphNodeType type;
    TRY(hip.hipGraphNodeGetType(node, &type));
    // A copy may be of the library's own host variables, which are gone by the time of a launch.
    if (type != hipGraphNodeTypeKernel && type != hipGraphNodeTypeMemset)
      return cudaErrorStreamCaptureUnsupported;
  }
  TRY(hip.hipGraphInstantiateWithFlags(&work->exec, graph, 0));
  graphs::Operation operation(cudaGraphNodeTypeKernel);
  operation.work = work;
  if (!is_capturing(stream)) return cudaErrorStreamCaptureImplicit;
  return graphs::capture(stream, std::move(operation));
}

}  // namespace kermes::runtime
