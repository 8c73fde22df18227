// Holds a stream until the host lets it go.
#pragma once

#include <chrono>
#include <future>

#include "check.h"

class Gate {
 public:
  explicit Gate(cudaStream_t stream) { OK(cudaLaunchHostFunc(stream, wait, this)); }

  void open() { opened_.set_value(); }

 private:
  static void CUDART_CB wait(void* self) {
    auto status = static_cast<Gate*>(self)->opened_.get_future().wait_for(std::chrono::seconds(60));
    EXPECT(status == std::future_status::ready);
  }

  std::promise<void> opened_;
};
