#include "checks.h"

#include <sys/time.h>
#include <unistd.h>

#include <cstdio>
#include <mutex>

#include "bodies.h"
#include "core/notices.h"

namespace kermes::dnn {
namespace {

struct Listener {
  unsigned mask = 0;
  void* user_data = nullptr;
  cudnnCallback_t callback = nullptr;
};

std::mutex listener_lock;
Listener listener;
thread_local char last_error[512];

Listener current_listener() {
  std::lock_guard<std::mutex> guard(listener_lock);
  return listener;
}

void tell_listener(cudnnStatus_t status) {
  Listener to = current_listener();
  if (!(to.mask & CUDNN_SEV_ERROR_EN)) return;
  if (!to.callback) {
    fprintf(stderr, "%s\n", last_error);
    return;
  }
  timeval now;
  gettimeofday(&now, nullptr);
  cudnnDebug_t context = {};
  context.cudnn_version = CUDNN_VERSION;
  context.cudnnStatus = status;
  context.time_sec = now.tv_sec;
  context.time_usec = now.tv_usec;
  context.pid = getpid();
  context.tid = gettid();
  // A callback's message is a list of lines that ends with an empty one.
  char lines[sizeof last_error + 1] = {};
  snprintf(lines, sizeof last_error, "%s", last_error);
  to.callback(CUDNN_SEV_ERROR, to.user_data, &context, lines);
}

cudnnStatus_t refuse(cudnnStatus_t status, const char* function, const char* problem,
                     const char* detail) {
  bool is_export = *function >= 'A' && *function <= 'Z';
  snprintf(last_error, sizeof last_error, "%s%s: %s: %s", is_export ? "cudnn" : "cuDNN's ",
           function, problem, detail);
  tell_listener(status);
  return status;
}

}  // namespace

cudnnStatus_t bad_param(const char* function, const char* requirement) {
  return refuse(CUDNN_STATUS_BAD_PARAM, function, "this does not hold", requirement);
}

cudnnStatus_t not_supported(const char* function, const char* reason) {
  cudnnStatus_t status = refuse(CUDNN_STATUS_NOT_SUPPORTED, function, "not supported", reason);
  say("%s", last_error);
  return status;
}

bool is_floating(cudnnDataType_t type) {
  return type == CUDNN_DATA_FLOAT || type == CUDNN_DATA_DOUBLE || type == CUDNN_DATA_HALF ||
         type == CUDNN_DATA_BFLOAT16;
}

cudnnStatus_t check_operands(const char* function, const Layout& output,
                             std::initializer_list<const Layout*> inputs) {
  for (const Layout* input : inputs) {
    if (input->type != output.type) return bad_param(function, "the tensors have one type");
  }
  if (!is_floating(output.type)) {
    return not_supported(function, "tensors that are not float, double, half or bfloat16");
  }
  if (output.may_overlap()) return not_supported(function, "an output whose elements overlap");
  return CUDNN_STATUS_SUCCESS;
}

}  // namespace kermes::dnn

namespace kermes::cudnn::api {
using namespace dnn;

const char* GetErrorString(cudnnStatus_t status) {
  switch (status) {
#include "status_names.inc"
  }
  return "CUDNN_UNKNOWN_STATUS";
}

void GetLastErrorString(char* message, size_t max_size) {
  if (!message || max_size == 0) return;
  snprintf(message, max_size, "%s", last_error);
  last_error[0] = '\0';
}

cudnnStatus_t SetCallback(unsigned mask, void* udata, cudnnCallback_t fptr) {
  std::lock_guard<std::mutex> guard(listener_lock);
  listener = {mask, udata, fptr};
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t GetCallback(unsigned* mask, void** udata, cudnnCallback_t* fptr) {
  DNN_REQUIRE(mask && udata && fptr);
  Listener now = current_listener();
  *mask = now.mask;
  *udata = now.user_data;
  *fptr = now.callback;
  return CUDNN_STATUS_SUCCESS;
}

}  // namespace kermes::cudnn::api
