// The calls that are under way. HIP must not be torn down at exit while another thread is in it.
#pragma once

#include <atomic>
#include <cstdint>

namespace kermes::runtime {

// Marks a call for its scope. A flag of its own takes one locked instruction, and a count two.
class Call {
 public:
  // Threads have different stacks, so they seldom want the same flag.
  Call() : flag_(&flags_[reinterpret_cast<uintptr_t>(this) / 4096 % FLAGS].is_taken) {
    if (!flag_->exchange(true)) return;
    flag_ = nullptr;
    ++without_flag_;
  }
  Call(const Call&) = delete;
  ~Call() {
    if (flag_)
      flag_->store(false, std::memory_order_release);
    else
      --without_flag_;
  }

  static bool is_any_under_way() {
    for (const Flag& flag : flags_)
      if (flag.is_taken) return true;
    return without_flag_;
  }

 private:
  static constexpr unsigned FLAGS = 61;  // a prime, as stacks lie at regular distances
  struct alignas(64) Flag {
    std::atomic<bool> is_taken;
  };
  static inline Flag flags_[FLAGS];
  static inline std::atomic<int> without_flag_;

  std::atomic<bool>* flag_;
};

}  // namespace kermes::runtime
