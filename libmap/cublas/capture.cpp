// Calls of rocBLAS that do work, in a stream or under its capture.
#include "capture.h"

#include "handle.h"

namespace kermes::cublas {
namespace {

// Graphs keep the workspace's address, so rocBLAS must never replace it with a larger one.
constexpr size_t WORKSPACE_BYTES = 32 << 20;

Status open(cublasContext::Proxy& proxy) {
  libmap::RelaxedCapture relaxed;
  BLAS_TRY(proxy.queue.open());
  if (!proxy.workspace) BLAS_TRY(cudaMalloc(&proxy.workspace, WORKSPACE_BYTES));
  if (!proxy.rocblas) BLAS_TRY(ROCBLAS(rocblas_create_handle, &proxy.rocblas));
  BLAS_TRY(ROCBLAS(rocblas_set_workspace, proxy.rocblas, proxy.workspace, WORKSPACE_BYTES));
  BLAS_TRY(ROCBLAS(rocblas_set_stream, proxy.rocblas, to_hip(proxy.queue.stream())));
  proxy.is_open = true;
  return CUBLAS_STATUS_SUCCESS;
}

}  // namespace

Work::Work(cublasContext& handle, RocblasFunction& function)
    : code(function.code), handle_(handle), name_(function.name) {
  if (!code) function.code = code = rocblas_library().symbol(name_);
  failure = code ? begin() : too_old(name_);
}

Status Work::begin() {
  if (!libmap::is_captured(handle_.stream)) {
    if (handle_.lanes.back().stream != handle_.stream)
      BLAS_TRY(enter_lane(handle_, handle_.stream));
    rocblas = handle_.lanes.back().rocblas;
    return CUBLAS_STATUS_SUCCESS;
  }
  auto& proxies = handle_.proxies;
  bool has_room = proxies.size() < MOST_LANES || proxies.count(handle_.stream);
  proxy_ = has_room ? &proxies[handle_.stream] : &proxies.begin()->second;
  if (!proxy_->is_open) BLAS_TRY(open(*proxy_));
  rocblas = proxy_->rocblas;
  BLAS_TRY(pass_on_modes(handle_, rocblas));
  return status_of(proxy_->queue.begin());
}

Status Work::end(rocblas_status status) {
  if (!proxy_) return status_of(status);
  bool has_worked = !status_of(status);
  if (!proxy_->queue.end(handle_.stream, has_worked) && has_worked) return CUBLAS_STATUS_SUCCESS;
  say("this call of %s cannot be captured in a graph", name_);
  proxy_->is_open = false;
  return CUBLAS_STATUS_NOT_SUPPORTED;
}

}  // namespace kermes::cublas
