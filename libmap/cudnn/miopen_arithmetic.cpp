// MIOpen gets only packed floats here: it would compute half tensors in half.
#include "arithmetic.h"
#include "miopen_session.h"

namespace kermes::dnn::miopen {
namespace {

bool are_packed_floats(std::initializer_list<const Layout*> layouts) {
  for (const Layout* layout : layouts)
    if (layout->type != CUDNN_DATA_FLOAT || !layout->is_packed() || layout->count() > INT32_MAX)
      return false;
  return true;
}

}  // namespace

bool op_tensor(cudnnHandle_t handle, const cudnnOpTensorStruct& op, float a_scale, const Tensor& a,
               float b_scale, const Tensor& b, float c_scale, const Tensor& c) {
  const auto operation = cudnn::to_miopenTensorOp_t(op.operation);
  if (!operation || !are_packed_floats({&a, &b, &c}) || !b.same_dims(c)) return false;
  Call call(handle, "tensor operation");
  if (!call) return false;
  const int count = c.count();
  const miopenTensorDescriptor_t flat = call.tensor(Layout::packed(c.type, 1, &count));
  return call.run(api.miopenOpTensor, *operation, &a_scale, flat, a.data, &b_scale, flat, b.data,
                  &c_scale, flat, c.data);
}

bool reduce(cudnnHandle_t handle, const cudnnReduceTensorStruct& reduction, Blend blend,
            const Tensor& a, const Tensor& c) {
  constexpr int kMostAxes = 6;
  const auto operation = cudnn::to_miopenReduceTensorOp_t(reduction.operation);
  if (!operation || !are_packed_floats({&a, &c}) || a.rank > kMostAxes || a.same_dims(c))
    return false;
  Call call(handle, "reduction");
  if (!call) return false;
  call.note(*operation);
  const auto descriptor =
      call.own(api.miopenCreateReduceTensorDescriptor, api.miopenDestroyReduceTensorDescriptor);
  const miopenTensorDescriptor_t from = call.tensor(a), to = call.tensor(c);
  size_t size = 0;
  if (api.miopenSetReduceTensorDescriptor(descriptor, *operation, miopenFloat,
                                          MIOPEN_NOT_PROPAGATE_NAN, MIOPEN_REDUCE_TENSOR_NO_INDICES,
                                          MIOPEN_32BIT_INDICES) ||
      !call.run(api.miopenGetReductionWorkspaceSize, descriptor, from, to, &size))
    return false;
  const Scratch work(handle, size + 1);
  const float alpha = blend.alpha, beta = blend.beta;
  return work.data() && call.run(api.miopenReduceTensor, descriptor, nullptr, 0, work.data(), size,
                                 &alpha, from, a.data, &beta, to, c.data);
}

// Only an odd window is centred as in cuDNN.
bool local_response(cudnnHandle_t handle, const cudnnLRNStruct& lrn, const Tensor& x,
                    const Tensor& y) {
  if (x.rank != 4 || !are_packed_floats({&x, &y}) || lrn.window % 2 == 0 ||
      int(lrn.window) > x.dims[1])
    return false;
  Call call(handle, "local response normalisation");
  if (!call) return false;
  call.note(lrn.window);
  const auto descriptor = call.own(api.miopenCreateLRNDescriptor, api.miopenDestroyLRNDescriptor);
  const miopenTensorDescriptor_t layout = call.tensor(x);
  return !api.miopenSetLRNDescriptor(descriptor, miopenLRNCrossChannel, lrn.window, lrn.alpha,
                                     lrn.beta, lrn.k) &&
         call.run(api.miopenLRNForward, descriptor, &one, layout, x.data, &zero, layout, y.data,
                  false, nullptr);
}

}  // namespace kermes::dnn::miopen
