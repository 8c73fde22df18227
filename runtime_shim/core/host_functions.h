// Keeps a stream's host function from holding up the legacy stream.
#pragma once

#include <atomic>

namespace kermes::runtime {

// How many of the program's host functions are queued or running.
inline std::atomic<unsigned> pending_host_functions{0};

// Wraps `hip.hipStreamSynchronize`.
void bypass_host_functions();

}  // namespace kermes::runtime
