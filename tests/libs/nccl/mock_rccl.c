/* Stands in for librccl.so.1, and prints what it is given. It moves no data. */
#include <stddef.h>
#include <stdio.h>

int hipGetDevice(int* device);

typedef struct {
  char internal[128];
} Id;

#ifdef WITHOUT_KERNELS
/* The magic, and a count of no code objects. */
__attribute__((section(".hip_fatbin"))) const char bundle[4096] = "__CLANG_OFFLOAD_BUNDLE__";
#endif

int ncclGroupStart(void) { return 0; }
int ncclGroupEnd(void) { return 0; }

int ncclGetUniqueId(Id* id) {
  for (int i = 0; i < 128; ++i) id->internal[i] = i;
  return 0;
}

int ncclCommInitRank(void** comm, int ranks, Id id, int rank) {
  int device;
  hipGetDevice(&device);
  printf("rank %d of %d, id %d..%d, device %d\n", rank, ranks, id.internal[0], id.internal[127],
         device);
  *comm = (void*)0xc0;
  return 0;
}

int ncclCommGetAsyncError(void* comm, int* state) {
  *state = 7;
  return 0;
}

int ncclRedOpCreatePreMulSum(int* op, float* factor, int type, int residence, void* comm) {
  printf("factor %g type %d residence %d\n", *factor, type, residence);
  *op = 12345;
  return 0;
}

int ncclReduce(void* from, void* to, size_t count, int type, int op, int root, void* comm,
               size_t stream) {
  printf("reduce %p %p %zu type %d op %d root %d %p stream %zu\n", from, to, count, type, op, root,
         comm, stream);
  return 0;
}

/* RCCL calls its own exports too, and such a call reaches libnccl's first. */
int ncclAllReduce(void* from, void* to, size_t count, int type, int op, void* comm, size_t stream) {
  return ncclReduce(from, to, count, type, op, -1, comm, stream);
}

/* Fails with the result that `peer` names. */
int ncclSend(void* from, size_t count, int type, int peer, void* comm, size_t stream) {
  return peer;
}
