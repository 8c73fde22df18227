"""Graphs, stream capture and user objects, in both APIs."""

from kermes.status import EXACT, Differs, Status
from runtime_shim.declarations import (
    Needs,
    alias,
    forbidden_in_capture,
    native,
    same,
    same_type,
    unsupported,
)

for _driver, _runtime in {
    "CUstreamCaptureMode": "cudaStreamCaptureMode",
    "CUstreamCaptureStatus": "cudaStreamCaptureStatus",
    "CUgraphNodeType": "cudaGraphNodeType",
    "CUgraphEdgeData": "cudaGraphEdgeData",
    "CUgraphMem_attribute": "cudaGraphMemAttributeType",
    "CUgraphExecUpdateResultInfo": "cudaGraphExecUpdateResultInfo",
    "CUkernelNodeAttrID": "cudaLaunchAttributeID",
    "CUkernelNodeAttrValue": "cudaLaunchAttributeValue",
    "CUgraphConditionalHandle": "cudaGraphConditionalHandle",
    "CUDA_GRAPH_INSTANTIATE_PARAMS": "cudaGraphInstantiateParams",
    "CUDA_HOST_NODE_PARAMS": "cudaHostNodeParams",
    "CUDA_MEMSET_NODE_PARAMS": "cudaMemsetParams",
    "CUDA_MEM_ALLOC_NODE_PARAMS": "cudaMemAllocNodeParams",
}.items():
    same_type(_driver, _runtime)


def both(name: str, doc: str, status: Status = EXACT, needs: Needs = Needs.CONTEXT) -> None:
    """Declare a function, named without its prefix, whose one body serves both APIs."""
    native("cuda" + name, doc, status, needs)
    same("cu" + name, "cuda" + name)


def apart(name: str, doc: str, status: Status = EXACT) -> None:
    """Declare a function whose parameters differ between the APIs."""
    native("cuda" + name, doc, status)
    native("cu" + name, doc, status)


def with_edge_data(name: str, doc: str, arguments: str) -> None:
    """Declare a function's `_v2`, and the form without edge data, which passes `arguments`."""
    both(name + "_v2", doc.removesuffix(".") + ", with edge data.")
    same("cuda" + name, f"cuda{name}_v2", arguments, doc=doc)
    same("cu" + name, "cuda" + name)


# Capture
both("StreamBeginCapture", "Record a stream's work in a new graph, and do not run it.")
both("StreamBeginCaptureToGraph", "The same, in a graph that exists.")
both("StreamEndCapture", "End a capture, and get its graph.")
both("StreamGetCaptureInfo_v3", "A stream's capture, with the data of its edges.")
same(
    "cudaStreamGetCaptureInfo",
    "cudaStreamGetCaptureInfo_v3",
    "stream, status, id, graph, dependencies, nullptr, count",
    doc="A stream's capture, and the nodes that its next work will follow.",
)
alias("cudaStreamGetCaptureInfo_v2", of="cudaStreamGetCaptureInfo")
same("cuStreamGetCaptureInfo", "cudaStreamGetCaptureInfo")
same(
    "cudaStreamIsCapturing",
    "cudaStreamGetCaptureInfo_v3",
    "stream, status, nullptr, nullptr, nullptr, nullptr, nullptr",
    doc="Whether a stream is being captured.",
)
same("cuStreamIsCapturing", "cudaStreamIsCapturing")
with_edge_data(
    "StreamUpdateCaptureDependencies",
    "Choose the nodes that a captured stream's next work follows.",
    "stream, dependencies, nullptr, count, flags",
)
both(
    "ThreadExchangeStreamCaptureMode",
    "Choose which captures restrict this thread.",
    needs=Needs.NOTHING,
)
forbidden_in_capture(
    "check_unsafe_call",
    *("cudaMalloc", "cudaMallocPitch", "cudaMalloc3D", "cudaMallocManaged", "cudaMallocArray"),
    *("cudaMalloc3DArray", "cudaFree", "cudaFreeArray", "cudaMallocHost", "cudaHostAlloc"),
    *("cudaFreeHost", "cudaHostRegister", "cudaHostUnregister"),
    *("cudaEventQuery", "cudaEventSynchronize"),
    *("cuMemAlloc", "cuMemAllocPitch", "cuMemAllocManaged", "cuMemFree"),
)
forbidden_in_capture("check_device_wait", "cudaDeviceSynchronize", "cuCtxSynchronize")
native("__kermesBeginLibraryCapture", "Collect what a ROCm library puts into a stream of its own.")
native("__kermesEndLibraryCapture", "Make that a node of a captured stream.")
native("__kermesIsAnyCapture", "Whether any stream is being captured.")

# Structure
both("GraphCreate", "Make an empty graph.")
both("GraphDestroy", "Destroy a graph.", needs=Needs.CLEANUP)
both("GraphClone", "Copy a graph.")
both("GraphNodeFindInClone", "A node's twin in a copy.")
both("GraphDestroyNode", "Remove a node and its edges.")
both("GraphNodeGetType", "What kind of node this is.")
both("GraphGetNodes", "A graph's nodes.")
both("GraphGetRootNodes", "The nodes that depend on none.")
with_edge_data("GraphGetEdges", "A graph's edges.", "graph, from, to, nullptr, count")
with_edge_data("GraphNodeGetDependencies", "The nodes before one.", "node, nodes, nullptr, count")
with_edge_data("GraphNodeGetDependentNodes", "The nodes after one.", "node, nodes, nullptr, count")
with_edge_data("GraphAddDependencies", "Add edges.", "graph, from, to, nullptr, count")
with_edge_data("GraphRemoveDependencies", "Remove edges.", "graph, from, to, nullptr, count")
both("GraphDebugDotPrint", "Write a graph for Graphviz.", Differs("the labels are kermes's own"))

# Nodes
apart("GraphAddNode_v2", "Add a node of any type, with edge data.")
same(
    "cudaGraphAddNode",
    "cudaGraphAddNode_v2",
    "node, graph, dependencies, nullptr, count, params",
    doc="Add a node of any type.",
)
native("cuGraphAddNode", "Add a node of any type.")
apart("GraphNodeSetParams", "Change a node of any type.")
apart("GraphExecNodeSetParams", "Change a node of any type in an executable graph.")
both("GraphAddEmptyNode", "Add a node that does nothing.")


def node_functions(kind: str, what: str, noun: str = "Params") -> dict[str, str]:
    """The four functions of a kind of node, with their docs."""
    return {
        f"GraphAdd{kind}Node": f"Add a node that {what}.",
        f"Graph{kind}NodeGet{noun}": f"Read a node that {what}.",
        f"Graph{kind}NodeSet{noun}": f"Change a node that {what}.",
        f"GraphExec{kind}NodeSet{noun}": f"Change a node that {what}, in an executable graph.",
    }


for _name, _doc in {
    **node_functions("Host", "calls the host"),
    **node_functions("EventRecord", "records an event", "Event"),
    **node_functions("EventWait", "waits for an event", "Event"),
}.items():
    both(_name, _doc)
for _name, _doc in {
    **node_functions("Kernel", "launches a kernel"),
    **node_functions("Memcpy", "copies"),
    **node_functions("Memset", "fills"),
}.items():
    apart(_name, _doc)
for _name, _doc in node_functions("BatchMemOp", "writes or waits for values").items():
    native("cu" + _name, _doc)
for _form, _what in {
    "1D": "copies bytes",
    "ToSymbol": "copies into a device variable",
    "FromSymbol": "copies out of a device variable",
}.items():
    for _name, _doc in node_functions("Memcpy", _what).items():
        if "Get" not in _name:
            native(f"cuda{_name}{_form}", _doc)
for _kind in ("ExternalSemaphoresSignal", "ExternalSemaphoresWait"):
    for _name in node_functions(_kind, ""):
        unsupported("cuda" + _name, why="there are no external semaphores")
        same("cu" + _name, "cuda" + _name)

HINTS = Differs("only `cooperative` has an effect")
both("GraphKernelNodeGetAttribute", "A kernel node's launch attribute.")
both("GraphKernelNodeSetAttribute", "Set a kernel node's launch attribute.", HINTS)
both("GraphKernelNodeCopyAttributes", "Give a kernel node the attributes of another.", HINTS)
both("GraphAddChildGraphNode", "Add a node that runs a copy of another graph.")
both("GraphChildGraphNodeGetGraph", "That copy.")
both("GraphExecChildGraphNodeSetParams", "Update a child graph in an executable graph.")
native(
    "cudaGraphConditionalHandleCreate",
    "Make the value that a conditional node tests.",
    Differs("the host tests it, so cudaGraphLaunch waits for the work before each test"),
)
same(
    "cuGraphConditionalHandleCreate",
    "cudaGraphConditionalHandleCreate",
    "handle, graph, initial, flags",
)

# Memory
HELD = Differs("a graph holds its memory while it exists, and shares it with no other")
both("GraphAddMemAllocNode", "Add a node that allocates memory.", HELD)
both("GraphMemAllocNodeGetParams", "Read a node that allocates memory.")
both("GraphAddMemFreeNode", "Add a node that frees such memory.")
native("cudaGraphMemFreeNodeGetParams", "Read a node that frees memory.")
same("cuGraphMemFreeNodeGetParams", "cudaGraphMemFreeNodeGetParams", "node, (void*)address")
both("DeviceGraphMemTrim", "Give back the memory of graphs that no longer exist.", HELD)
both("DeviceGetGraphMemAttribute", "How much memory graphs hold, or have held.", HELD)
both("DeviceSetGraphMemAttribute", "Reset a high-water mark.")

# Executable graphs
ON_HOST = Differs("cudaGraphInstantiateFlagDeviceLaunch is refused")
both("GraphInstantiateWithFlags", "Make an executable graph.", ON_HOST)
alias("cudaGraphInstantiate", of="cudaGraphInstantiateWithFlags")
both("GraphInstantiateWithParams", "The same, saying what is wrong with the graph.", ON_HOST)
both("GraphExecGetFlags", "An executable graph's flags.")
both(
    "GraphExecUpdate",
    "Give an executable graph the parameters of another graph of its shape.",
    Differs("nodes are paired in the order in which they were added"),
)
both("GraphNodeSetEnabled", "Switch a kernel, copy or fill on or off.")
both("GraphNodeGetEnabled", "Whether it is on.")
both("GraphUpload", "Get an executable graph ready, in stream order.")
both(
    "GraphLaunch",
    "Run an executable graph.",
    Differs("nodes run one after another, and the call waits for copies of pageable memory"),
)
both("GraphExecDestroy", "Destroy an executable graph once its work is done.", needs=Needs.CLEANUP)

# User objects
both("UserObjectCreate", "Make a counted reference to something of the program's.")
both("UserObjectRetain", "Add references.")
both("UserObjectRelease", "Drop references.", needs=Needs.CLEANUP)
both("GraphRetainUserObject", "Let a graph, its clones and its launches hold references.")
both("GraphReleaseUserObject", "Drop a graph's references.")
