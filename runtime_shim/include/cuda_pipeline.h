// The class around the copies of cuda_pipeline_primitives.h, from before cuda::pipeline.
#ifndef _CUDA_PIPELINE_H_
#define _CUDA_PIPELINE_H_

#include "cuda_awbarrier.h"
#include "cuda_pipeline_primitives.h"

#ifdef __CUDACC__
namespace nvcuda {
namespace experimental {

class pipeline {
 public:
  __device__ pipeline() {}
  pipeline(const pipeline&) = delete;
  pipeline& operator=(const pipeline&) = delete;

  // Ends a batch of copies, and gives its number.
  __device__ size_t commit() {
    __pipeline_commit();
    return batches_++;
  }
  __device__ void wait(size_t batch) { __pipeline_wait_prior(batches_ - 1 - batch); }
  __device__ void commit_and_wait() { wait(commit()); }
  template <unsigned Pending>
  __device__ void wait_prior() {
    __pipeline_wait_prior(Pending);
  }

  __device__ void arrive_on(awbarrier& barrier) { __pipeline_arrive_on(&barrier.state_); }
  // For a cuda::barrier of block scope, which holds the same object.
  template <class Barrier>
  __device__ auto arrive_on(Barrier& barrier) -> decltype(barrier.arrive_and_wait()) {
    __pipeline_arrive_on(reinterpret_cast<__mbarrier_t*>(&barrier));
  }

 private:
  size_t batches_ = 0;
};

// Some elements, as one thing to copy.
template <size_t _Count, class T>
__device__ auto segment(T* first) -> T (*)[_Count] {
  return reinterpret_cast<T(*)[_Count]>(first);
}

template <class T>
__device__ void memcpy_async(T& to, const T& from, pipeline&) {
  to = from;
}

// What the source does not cover becomes 0.
template <class T, size_t ToCount, size_t FromCount>
__device__ void memcpy_async(T (*to)[ToCount], const T (*from)[FromCount], pipeline&) {
  constexpr size_t size = sizeof *to;
  static_assert(size == 4 || size == 8 || size == 16, "a segment has 4, 8 or 16 bytes");
  static_assert(FromCount <= ToCount, "the source is larger than the destination");
  __pipeline_memcpy_async(to, from, size, size - sizeof *from);
}

}  // namespace experimental
}  // namespace nvcuda
#endif

#endif
