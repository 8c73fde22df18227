/* Calls whose arguments mock_rccl.c prints. */
#include <nccl.h>
#include <stdio.h>

#define SHOW(label, call) printf(label " %d\n", call)

int main(void) {
  void *from = (void*)0x10, *to = (void*)0x20;
  ncclUniqueId id;
  ncclComm_t comm;
  ncclRedOp_t op;
  ncclResult_t state;
  float half = 0.5f;
  cudaSetDevice(1);
  if ((state = ncclGetUniqueId(&id))) return printf("%d %s\n", state, ncclGetLastError(NULL)), 1;
  if ((state = ncclCommInitRank(&comm, 4, id, 3))) return SHOW("init", state), 1;
  ncclRedOpCreatePreMulSum(&op, &half, ncclFloat, ncclScalarHostImmediate, comm);
  ncclReduce(from, to, (size_t)1 << 33, ncclBfloat16, ncclMin, 2, comm, cudaStreamLegacy);
  ncclAllReduce(from, to, 5, ncclDouble, op, comm, cudaStreamPerThread);
  ncclCommGetAsyncError(comm, &state);
  SHOW("state", state);
  SHOW("remote", ncclSend(from, 1, ncclInt, 6, comm, 0));
  SHOW("unknown result", ncclSend(from, 1, ncclInt, 99, comm, 0));
  SHOW("bad type", ncclSend(from, 1, ncclNumTypes, 0, comm, 0));
  SHOW("absent", ncclCommFinalize(comm));

  cudaStream_t stream;
  cudaGraph_t graph;
  cudaStreamCreate(&stream);
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  ncclGroupStart();
  SHOW("captured", ncclAllReduce(from, to, 1, ncclInt, ncclSum, comm, stream));
  SHOW("its group", ncclGroupEnd());
  cudaStreamEndCapture(stream, &graph);
  ncclGroupStart();
  SHOW("next group", ncclGroupEnd());
  return 0;
}
