// Contexts. HIP has one for each device, so these only say who owns what, and which is current.
#pragma once

#include <atomic>
#include <functional>
#include <vector>

#include "common.h"

namespace kermes::runtime {
struct Device;
}

// A context is never freed, so that the use of a destroyed one is an error and not a crash.
struct CUctx_st {
  CUctx_st(int device, bool is_primary);

  const int device;
  kermes::runtime::Device& home;  // that device
  const bool is_primary;
  std::atomic<unsigned long long> id{0};  // new for each life of a primary context
  std::atomic<bool> is_active{false}, is_held_by_runtime{false};
  std::atomic<unsigned> flags{0};

  // The rest is under the lock in contexts.cpp.
  unsigned users = 0;
  std::vector<std::function<void()>> endings;
};

namespace kermes::runtime {

using Context = CUctx_st;

Context& primary_context(int device);

// The context that owns what is made now: this thread's, else the current device's primary one.
Context& current_context();

// How the runtime starts: with no context, this thread gets the current device's primary one.
cudaError_t bind_context();

// Puts a device's primary context in the place of this thread's current one.
cudaError_t use_primary_context(int device);

// How the driver API starts: cuInit or the runtime has been called, and a context is current.
cudaError_t check_initialised();
cudaError_t check_current_context();

// Whether a handle is a context that has not been destroyed.
cudaError_t check_context(const Context* context);

// Runs `ending` once, when the context is destroyed or reset, with its device current and idle.
void when_context_ends(Context& context, std::function<void()> ending);

// A stream belongs to the context that it was made in, and ends with it unless that is primary.
void adopt_stream(cudaStream_t stream);
void disown_stream(cudaStream_t stream);
void release_streams(const Context& context);

}  // namespace kermes::runtime
