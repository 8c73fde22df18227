// Adding nodes, and reading and changing their parameters.
#include <cstring>

#include "attributes.h"
#include "copies.h"
#include "graph.h"
#include "modules.h"

namespace kermes::runtime {
namespace graphs {
namespace {

constexpr unsigned MOST_BODIES = 65536;
constexpr int DEEPEST_NESTING = 256;

cudaError_t describe_kernel(Operation& operation) {
  cudaKernelNodeParamsV2& launch = operation.params.kernel;
  REQUIRE(!launch.kernelParams || !launch.extra);
  Kernel* kernel;
  TRY(check_launch(current_device(), launch.func, launch.gridDim, launch.blockDim,
                   launch.sharedMemBytes, kernel));
  Arguments arguments = {kernel->name};
  std::vector<void*> unpacked;
  if (launch.extra) TRY(unpack_arguments(*kernel, launch.extra, unpacked));
  void** given = launch.extra ? unpacked.data() : launch.kernelParams;
  const auto& parameters = kernel->parameters;
  REQUIRE(given || parameters.empty());
  if (!parameters.empty())
    arguments.bytes.resize(parameters.back().offset + parameters.back().size);
  for (auto [offset, size] : parameters) {
    REQUIRE(*given);
    memcpy(arguments.bytes.data() + offset, *given++, size);
    arguments.offsets.push_back(offset);
  }
  launch.extra = nullptr;
  store_arguments(operation, arguments);
  return cudaSuccess;
}

cudaError_t check_fill(const cudaMemsetParamsV2& fill) {
  size_t size = fill.elementSize;
  REQUIRE(size == 1 || size == 2 || size == 4);
  REQUIRE(fill.dst && fill.width && fill.height && fill.width <= SIZE_MAX / size);
  size_t bytes = fill.width * size, pitch = fill.height > 1 ? fill.pitch : bytes;
  REQUIRE(bytes <= pitch && uintptr_t(fill.dst) % size == 0 && pitch % size == 0);
  cudaMemcpy3DParms rows = {};
  rows.srcPtr = rows.dstPtr = {fill.dst, pitch, bytes, fill.height};
  rows.extent = {bytes, fill.height, 1};
  return check_copy(rows);
}

int depth_of(const Graph& graph) { return graph.parent ? 1 + depth_of(graph.parent->graph) : 0; }

cudaError_t check_child(const Graph& graph, cudaChildGraphNodeParams params) {
  Graph* child = params.graph;
  REQUIRE(exists(child) && child != &graph);
  REQUIRE(unsigned(params.ownership) <= cudaGraphChildGraphOwnershipMove);
  bool moves = params.ownership == cudaGraphChildGraphOwnershipMove, has_conditions = false;
  int height = 0;
  for_each_graph(*child, [&](Graph& each) {
    has_conditions |= !each.conditions.empty();
    height = std::max(height, depth_of(each) - depth_of(*child));
  });
  if (has_conditions || (!moves && is_unique(*child))) return cudaErrorNotSupported;
  if (depth_of(graph) + height >= DEEPEST_NESTING)
    return refuse("a graph this deep", "graphs nest at most 256 deep");
  if (!moves) return cudaSuccess;
  REQUIRE(!child->parent && !child->captures && child->instance.expired());
  for (const Node* owner = graph.parent; owner; owner = owner->graph.parent)
    REQUIRE(&owner->graph != child);
  return cudaSuccess;
}

void attach_child(Node& node) {
  cudaChildGraphNodeParams& params = node.operation.params.graph;
  bool moves = params.ownership == cudaGraphChildGraphOwnershipMove;
  auto child = moves ? std::unique_ptr<Graph>(params.graph) : clone(*params.graph);
  forget_children(node);
  node.children.clear();
  adopt(node, std::move(child));
}

// A handle may be made for the node's graph, or for one that holds that graph.
cudaError_t claim_condition(Graph& graph, const cudaConditionalNodeParams& params) {
  const unsigned most[] = {2, 1, MOST_BODIES};
  REQUIRE(unsigned(params.type) < std::size(most) && params.size - 1 < most[params.type]);
  REQUIRE(depth_of(graph) < DEEPEST_NESTING);
  for (Graph* owner = &graph; owner; owner = owner->parent ? &owner->parent->graph : nullptr)
    for (Condition& condition : owner->conditions) {
      if (uintptr_t(condition.value.get()) != params.handle) continue;
      REQUIRE(!condition.is_used);
      condition.is_used = true;
      return cudaSuccess;
    }
  return cudaErrorInvalidValue;
}

void attach_bodies(Node& node) {
  auto bodies = std::make_shared<std::vector<Graph*>>();
  while (bodies->size() < node.operation.params.conditional.size) {
    adopt(node, std::make_unique<Graph>());
    bodies->push_back(node.children.back().get());
  }
  node.operation.params.conditional.phGraph_out = bodies->data();
  node.operation.storage = bodies;
}

bool may_be_in_a_body(cudaGraphNodeType type) {
  return type != cudaGraphNodeTypeHost && type != cudaGraphNodeTypeEventRecord &&
         type != cudaGraphNodeTypeWaitEvent && type != cudaGraphNodeTypeMemAlloc &&
         type != cudaGraphNodeTypeMemFree;
}

template <class... Target>
cudaError_t set_params(const Params& params, Target*... target) {
  Operation operation;
  TRY(describe(params, operation));
  return set(target..., std::move(operation));
}

cudaError_t add_params(Place place, const Params& params) {
  Operation operation;
  TRY(describe(params, operation));
  return add(place, std::move(operation));
}

Params copy_params(const cudaMemcpy3DParms& copy) {
  return params_of(cudaGraphNodeTypeMemcpy, cudaMemcpyNodeParams{0, {}, copy});
}

template <class Given>
Params given_params(cudaGraphNodeType type, const Given& given) {
  if constexpr (std::is_same_v<Given, cudaMemcpy3DParms>) return copy_params(given);
  return params_of(type, given);
}

template <class Wanted>
cudaError_t get_params(Node* node, cudaGraphNodeType type, Wanted* wanted) {
  REQUIRE(wanted);
  Operation operation;
  TRY(get(node, type, operation));
  if constexpr (std::is_same_v<Wanted, cudaMemcpy3DParms>)
    *wanted = operation.params.memcpy.copyParams;
  else
    *wanted = member_of<Wanted>(operation.params);
  return cudaSuccess;
}

}  // namespace

const Arguments* arguments_of(const Operation& operation) {
  if (operation.type() != cudaGraphNodeTypeKernel) return nullptr;
  return static_cast<const Arguments*>(operation.storage.get());
}

void store_arguments(Operation& operation, const Arguments& values, std::shared_ptr<void> place) {
  if (!place) place = std::make_shared<Arguments>();
  Arguments& stored = *static_cast<Arguments*>(place.get());
  stored.kernel_name = values.kernel_name;
  stored.bytes = values.bytes;
  stored.offsets = values.offsets;
  stored.pointers.clear();
  for (size_t offset : stored.offsets) stored.pointers.push_back(stored.bytes.data() + offset);
  operation.params.kernel.kernelParams = stored.pointers.data();
  operation.storage = std::move(place);
}

cudaError_t describe(const Params& params, Operation& operation) {
  operation.params = params;
  switch (params.type) {
    case cudaGraphNodeTypeKernel:
      return describe_kernel(operation);
    case cudaGraphNodeTypeMemcpy: {
      cudaMemcpy3DParms copy = params.memcpy.copyParams;
      REQUIRE(!params.memcpy.flags);
      return check_copy(copy);
    }
    case cudaGraphNodeTypeMemset:
      return check_fill(params.memset);
    case cudaGraphNodeTypeHost:
      REQUIRE(params.host.fn);
      return cudaSuccess;
    case cudaGraphNodeTypeWaitEvent:
    case cudaGraphNodeTypeEventRecord:
      REQUIRE(params.eventWait.event);
      return cudaSuccess;
    case cudaGraphNodeTypeMemFree:
      return find_block(operation);
    case cudaGraphNodeTypeExtSemaphoreSignal:
    case cudaGraphNodeTypeExtSemaphoreWait:
      return refuse("a semaphore node", "there are no external semaphores");
    case cudaGraphNodeTypeEmpty:
    case cudaGraphNodeTypeGraph:
    case cudaGraphNodeTypeMemAlloc:
    case cudaGraphNodeTypeConditional:
      return cudaSuccess;  // `add` checks these against their graph
    default:
      return cudaErrorInvalidValue;
  }
}

cudaError_t add(Graph& graph, const Edges& before, Operation operation, Node*& node) {
  cudaGraphNodeType type = operation.type();
  for (Edge edge : before) TRY(check_edge(*edge.node, type, edge.data));
  if (graph.parent && graph.parent->type() == cudaGraphNodeTypeConditional)
    REQUIRE(may_be_in_a_body(type));
  if (operation.block) TRY(check_memory_node(graph, operation));
  if (type == cudaGraphNodeTypeGraph) TRY(check_child(graph, operation.params.graph));
  if (type == cudaGraphNodeTypeConditional)
    TRY(claim_condition(graph, operation.params.conditional));
  node = &insert(graph, before, std::move(operation));
  if (node->operation.block) note_memory_node(*node);
  if (type == cudaGraphNodeTypeGraph) attach_child(*node);
  if (type == cudaGraphNodeTypeConditional) attach_bodies(*node);
  return cudaSuccess;
}

cudaError_t add(Place place, Operation operation) {
  Edges before;
  auto read = [&] {
    Lock lock;
    REQUIRE(place.node && exists(place.graph));
    return read_edges(*place.graph, place.dependencies, place.data, place.count, before);
  };
  TRY(read());
  if (operation.type() == cudaGraphNodeTypeMemAlloc) TRY(allocate(*place.graph, before, operation));
  Lock lock;
  return add(*place.graph, before, std::move(operation), *place.node);
}

cudaError_t add(Place place, Operation operation, Params& outputs) {
  TRY(add(place, std::move(operation)));
  const Params& made = (*place.node)->operation.params;
  if (made.type == cudaGraphNodeTypeMemAlloc) outputs.alloc.dptr = made.alloc.dptr;
  if (made.type == cudaGraphNodeTypeConditional)
    outputs.conditional.phGraph_out = made.conditional.phGraph_out;
  return cudaSuccess;
}

cudaError_t set(Node* node, Operation operation) {
  Lock lock;
  cudaGraphNodeType type = operation.type();
  REQUIRE(exists(node) && node->type() == type);
  if (node->operation.block || type == cudaGraphNodeTypeConditional) return cudaErrorNotSupported;
  if (type == cudaGraphNodeTypeGraph) TRY(check_child(node->graph, operation.params.graph));
  operation.attributes = node->operation.attributes;
  // Programs get a node's parameters once and set them many times, so the arguments stay in place.
  if (auto* arguments = arguments_of(operation))
    store_arguments(operation, *arguments, node->operation.storage);
  node->operation = std::move(operation);
  if (type == cudaGraphNodeTypeGraph) attach_child(*node);
  return cudaSuccess;
}

cudaError_t get(Node* node, cudaGraphNodeType type, Operation& operation) {
  Lock lock;
  REQUIRE(exists(node) && node->type() == type);
  // As in CUDA, a library's kernel has no function that the program could name.
  if (type == cudaGraphNodeTypeKernel && node->operation.work)
    return cudaErrorInvalidDeviceFunction;
  operation = node->operation;
  return cudaSuccess;
}

}  // namespace graphs

using namespace graphs;

#define PLACE_PARAMETERS Node **node, Graph *graph, Node *const *dependencies, size_t count
#define PLACE {node, graph, dependencies, count}

// The four functions of a kind of node whose parameters are a struct.
#define STRUCT_NODE(Kind, Struct)                                                                 \
  cudaError_t api::GraphAdd##Kind##Node(PLACE_PARAMETERS, const Struct* params) {                 \
    REQUIRE(params);                                                                              \
    return add_params(PLACE, given_params(cudaGraphNodeType##Kind, *params));                     \
  }                                                                                               \
  cudaError_t api::Graph##Kind##NodeGetParams(Node* node, Struct* params) {                       \
    return get_params(node, cudaGraphNodeType##Kind, params);                                     \
  }                                                                                               \
  cudaError_t api::Graph##Kind##NodeSetParams(Node* node, const Struct* params) {                 \
    REQUIRE(params);                                                                              \
    return set_params(given_params(cudaGraphNodeType##Kind, *params), node);                      \
  }                                                                                               \
  cudaError_t api::GraphExec##Kind##NodeSetParams(Exec* exec, Node* node, const Struct* params) { \
    REQUIRE(params);                                                                              \
    return set_params(given_params(cudaGraphNodeType##Kind, *params), exec, node);                \
  }
STRUCT_NODE(Kernel, cudaKernelNodeParams)
STRUCT_NODE(Memcpy, cudaMemcpy3DParms)
STRUCT_NODE(Memset, cudaMemsetParams)
STRUCT_NODE(Host, cudaHostNodeParams)

#define EVENT_NODE(Kind, type)                                                                \
  cudaError_t api::GraphAdd##Kind##Node(PLACE_PARAMETERS, cudaEvent_t event) {                \
    return add_params(PLACE, params_of(type, event));                                         \
  }                                                                                           \
  cudaError_t api::Graph##Kind##NodeGetEvent(Node* node, cudaEvent_t* event) {                \
    return get_params(node, type, event);                                                     \
  }                                                                                           \
  cudaError_t api::Graph##Kind##NodeSetEvent(Node* node, cudaEvent_t event) {                 \
    return set_params(params_of(type, event), node);                                          \
  }                                                                                           \
  cudaError_t api::GraphExec##Kind##NodeSetEvent(Exec* exec, Node* node, cudaEvent_t event) { \
    return set_params(params_of(type, event), exec, node);                                    \
  }
EVENT_NODE(EventRecord, cudaGraphNodeTypeEventRecord)
EVENT_NODE(EventWait, cudaGraphNodeTypeWaitEvent)

// The three functions of a form of copy. `find` turns a symbol into its address.
#define COPY_NODE(Form, find, ...)                                                           \
  cudaError_t api::GraphAddMemcpyNode##Form(PLACE_PARAMETERS, __VA_ARGS__) {                 \
    TRY(find);                                                                               \
    return add_params(PLACE, copy_params(copy_of_bytes(to, from, bytes, kind)));             \
  }                                                                                          \
  cudaError_t api::GraphMemcpyNodeSetParams##Form(Node* node, __VA_ARGS__) {                 \
    TRY(find);                                                                               \
    return set_params(copy_params(copy_of_bytes(to, from, bytes, kind)), node);              \
  }                                                                                          \
  cudaError_t api::GraphExecMemcpyNodeSetParams##Form(Exec* exec, Node* node, __VA_ARGS__) { \
    TRY(find);                                                                               \
    return set_params(copy_params(copy_of_bytes(to, from, bytes, kind)), exec, node);        \
  }
COPY_NODE(1D, cudaSuccess, void* to, const void* from, size_t bytes, cudaMemcpyKind kind)
COPY_NODE(ToSymbol,
          in_variable(const_cast<void*&>(to), to, bytes, offset, kind, cudaMemcpyHostToDevice),
          const void* to, const void* from, size_t bytes, size_t offset, cudaMemcpyKind kind)
COPY_NODE(FromSymbol,
          in_variable(const_cast<void*&>(from), from, bytes, offset, kind, cudaMemcpyDeviceToHost),
          void* to, const void* from, size_t bytes, size_t offset, cudaMemcpyKind kind)

cudaError_t api::GraphAddNode_v2(Node** node, Graph* graph, Node* const* dependencies,
                                 const cudaGraphEdgeData* data, size_t count, Params* params) {
  REQUIRE(params && !params->reserved2);
  Operation operation;
  TRY(describe(*params, operation));
  return add({node, graph, dependencies, count, data}, std::move(operation), *params);
}

cudaError_t api::GraphNodeSetParams(Node* node, Params* params) {
  REQUIRE(params);
  return set_params(*params, node);
}

cudaError_t api::GraphExecNodeSetParams(Exec* exec, Node* node, Params* params) {
  REQUIRE(params);
  return set_params(*params, exec, node);
}

cudaError_t api::GraphAddEmptyNode(PLACE_PARAMETERS) { return add(PLACE, {}); }

cudaError_t api::GraphAddChildGraphNode(PLACE_PARAMETERS, Graph* child) {
  return add_params(PLACE, params_of(cudaGraphNodeTypeGraph, child));
}

cudaError_t api::GraphChildGraphNodeGetGraph(Node* node, Graph** child) {
  Lock lock;
  REQUIRE(exists(node) && node->type() == cudaGraphNodeTypeGraph && child);
  *child = node->children[0].get();
  return cudaSuccess;
}

cudaError_t api::GraphExecChildGraphNodeSetParams(Exec* exec, Node* node, Graph* child) {
  return set_params(params_of(cudaGraphNodeTypeGraph, child), exec, node);
}

cudaError_t api::GraphAddMemAllocNode(PLACE_PARAMETERS, cudaMemAllocNodeParams* given) {
  REQUIRE(given);
  Params params = params_of(cudaGraphNodeTypeMemAlloc, *given);
  TRY(GraphAddNode_v2(node, graph, dependencies, nullptr, count, &params));
  given->dptr = params.alloc.dptr;
  return cudaSuccess;
}

cudaError_t api::GraphMemAllocNodeGetParams(Node* node, cudaMemAllocNodeParams* params) {
  return get_params(node, cudaGraphNodeTypeMemAlloc, params);
}

cudaError_t api::GraphAddMemFreeNode(PLACE_PARAMETERS, void* address) {
  return add_params(PLACE, params_of(cudaGraphNodeTypeMemFree, address));
}

cudaError_t api::GraphMemFreeNodeGetParams(Node* node, void* address) {
  return get_params(node, cudaGraphNodeTypeMemFree, static_cast<void**>(address));
}

cudaError_t api::GraphKernelNodeGetAttribute(Node* node, cudaLaunchAttributeID id,
                                             cudaLaunchAttributeValue* value) {
  Lock lock;
  REQUIRE(exists(node) && node->type() == cudaGraphNodeTypeKernel && value);
  REQUIRE(id > cudaLaunchAttributeIgnore && id <= cudaLaunchAttributePreferredSharedMemoryCarveout);
  *value = node->operation.attribute(id);
  return cudaSuccess;
}

cudaError_t api::GraphKernelNodeSetAttribute(Node* node, cudaLaunchAttributeID id,
                                             const cudaLaunchAttributeValue* value) {
  REQUIRE(value && id != cudaLaunchAttributeIgnore && id != cudaLaunchAttributeProgrammaticEvent &&
          id != cudaLaunchAttributeLaunchCompletionEvent);
  cudaLaunchAttribute attribute = {id, {}, *value};
  bool cooperative;
  TRY(check_attributes({{}, {}, 0, nullptr, &attribute, 1}, cooperative));
  Lock lock;
  REQUIRE(exists(node) && node->type() == cudaGraphNodeTypeKernel);
  node->operation.attributes[id] = *value;
  return cudaSuccess;
}

cudaError_t api::GraphKernelNodeCopyAttributes(Node* to, Node* from) {
  Lock lock;
  for (Node* node : {to, from}) REQUIRE(exists(node) && node->type() == cudaGraphNodeTypeKernel);
  to->operation.attributes = from->operation.attributes;
  return cudaSuccess;
}

}  // namespace kermes::runtime
