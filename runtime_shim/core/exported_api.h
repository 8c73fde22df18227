/* All that libcudart exports: the public headers, and what compiled code calls. */
#pragma once

#define __KERMES_WITHOUT_GL
#include "cuda_gl_interop.h"
#include "cuda_profiler_api.h"
#include "cuda_runtime_api.h"

#ifdef __cplusplus
extern "C" {
#endif

void** __cudaRegisterFatBinary(void* wrapper);
void __cudaRegisterFatBinaryEnd(void** handle);
void __cudaUnregisterFatBinary(void** handle);
/* Compilers pass more arguments to these two, which say nothing that the core needs. */
void __cudaRegisterFunction(void** handle, const void* host, const char* unused, const char* name);
void __cudaRegisterVar(void** handle, const void* host, const char* unused, const char* name);
void __kermesRegisterManagedVar(void** handle, void* host, const char* name, size_t size);

/* For libmap. What HIP collects in `proxy` between the two becomes a node, if the caller `keeps`
 * it. */
cudaError_t __kermesBeginLibraryCapture(cudaStream_t proxy);
cudaError_t __kermesEndLibraryCapture(cudaStream_t proxy, cudaStream_t stream, int keeps);
/* Unlike cudaStreamIsCapturing, this does not have HIP look a stream up. */
cudaError_t __kermesIsAnyCapture(int* answer);

unsigned int __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared, cudaStream_t stream);
cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* shared,
                                       cudaStream_t* stream);

#ifdef __cplusplus
}
#endif
