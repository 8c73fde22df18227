#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>

#include "common.h"

namespace gfxsim::hsa {

// A thread that runs jobs in order. It starts with the first job and never ends.
class Worker {
 public:
  explicit Worker(const char* name) : name_(name) {}

  void post(std::function<void()> job) {
    std::call_once(started_, [this] { start_thread(name_, [this] { serve(); }); });
    std::lock_guard guard(mutex_);
    jobs_.push_back(std::move(job));
    posted_.notify_one();
  }

 private:
  void serve() {
    for (;;) {
      std::unique_lock lock(mutex_);
      posted_.wait(lock, [this] { return !jobs_.empty(); });
      auto job = std::move(jobs_.front());
      jobs_.pop_front();
      lock.unlock();
      job();
    }
  }

  const char* name_;
  std::once_flag started_;
  std::mutex mutex_;
  std::condition_variable posted_;
  std::deque<std::function<void()>> jobs_;
};

}  // namespace gfxsim::hsa
