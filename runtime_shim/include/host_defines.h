/* CUDA's keywords. Outside a CUDA compilation, those that place code and data mean nothing. */
#ifndef __HOST_DEFINES_H__
#define __HOST_DEFINES_H__

#ifdef __CUDA__
#define __location__(where) __attribute__((where))
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))
#define __managed__ __attribute__((device, annotate("kermes.managed")))
#else
#define __location__(where)
#define __launch_bounds__(...)
#define __managed__
#endif

/* Code that is shared with CPU builds often defines these as nothing, before including us. */
#ifndef __host__
#define __host__ __location__(host)
#endif
#ifndef __device__
#define __device__ __location__(device)
#endif
#ifndef __global__
#define __global__ __location__(global)
#endif
#define __shared__ __location__(shared)
#define __constant__ __location__(constant)
#define __grid_constant__ __location__(grid_constant)

/* __noinline__ is a keyword of clang's. A macro would break libstdc++'s attribute of that name. */
#ifndef __forceinline__
#define __forceinline__ __inline__ __attribute__((always_inline))
#endif
#define __inline_hint__ __inline__
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __builtin_align__(bytes) __align__(bytes)
#define __no_return__ __attribute__((noreturn))
#define __nv_pure__ __attribute__((pure))
#define __maxnreg__(registers) /* a count of NVIDIA's registers says nothing about AMD's */
#define __device_builtin__

#define CUDARTAPI
#define CUDART_CB

#endif
