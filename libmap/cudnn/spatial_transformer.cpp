// Affine grids, bilinear sampling and their descriptor.
#include <climits>

#include "bodies.h"
#include "builtin.h"
#include "builtin/launch.h"
#include "builtin/layer_arguments.h"
#include "checks.h"

struct cudnnSpatialTransformerStruct : kermes::dnn::Layout {};  // the output's type and sizes

namespace kermes::cudnn::api {

using namespace dnn;

namespace {

constexpr int kThetaElements = 6;

// The kernels index the grid and theta themselves, and take only their type from the view.
device::View array(const Layout& output, const void* data) {
  return builtin::image({output, data});
}

int64_t points_of(const Layout& output) { return output.count() / output.dims[1]; }

cudnnStatus_t run(cudnnHandle_t handle, const char* kernel, const Layout& output, device::Rows rows,
                  const void* grid, device::Transform p) {
  p.grid = array(output, grid);
  p.height = output.dims[2];
  p.width = output.dims[3];
  p.rows = rows;
  return builtin::launch(handle, {"cudnn/builtin/spatial.cu", kernel}, rows, {&output}, &p);
}

cudnnStatus_t check_images(const Layout* output, const Layout* x, const Layout* y) {
  DNN_REQUIRE(are_set(output, x, y) && x->rank == 4 && y->same_dims(*output));
  DNN_REQUIRE(x->type == output->type && y->type == output->type);
  DNN_REQUIRE(x->dims[0] == y->dims[0] && x->dims[1] == y->dims[1]);
  return CUDNN_STATUS_SUCCESS;
}

}  // namespace

cudnnStatus_t CreateSpatialTransformerDescriptor(cudnnSpatialTransformerDescriptor_t* output) {
  return create(output);
}

cudnnStatus_t DestroySpatialTransformerDescriptor(cudnnSpatialTransformerDescriptor_t output) {
  return destroy(output);
}

cudnnStatus_t SetSpatialTransformerNdDescriptor(cudnnSpatialTransformerDescriptor_t output,
                                                cudnnSamplerType_t sampler, cudnnDataType_t type,
                                                int rank, const int* dims) {
  DNN_REQUIRE(output && at_most(sampler, CUDNN_SAMPLER_BILINEAR) && is_floating(type) && dims &&
              rank > 0);
  DNN_SUPPORTED(rank == 4, "spatial transformers take only images of two dimensions");
  DNN_REQUIRE(dims[0] > 0 && dims[1] > 0 && dims[2] > 0 && dims[3] > 0);
  const double points = double(dims[0]) * dims[2] * dims[3];
  DNN_SUPPORTED(points * dims[1] <= INT_MAX && points * kThetaElements <= INT_MAX,
                "the output is too large");
  *output = {Layout::packed(type, rank, dims)};
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t SpatialTfGridGeneratorForward(cudnnHandle_t handle,
                                            cudnnSpatialTransformerDescriptor_t output,
                                            const void* theta, void* grid) {
  DNN_REQUIRE(handle && are_set(output) && theta && grid);
  const device::Transform p = {{}, {}, array(*output, theta)};
  return run(handle, "grid_forward", *output, builtin::threads(2 * points_of(*output)), grid, p);
}

cudnnStatus_t SpatialTfGridGeneratorBackward(cudnnHandle_t handle,
                                             cudnnSpatialTransformerDescriptor_t output,
                                             const void* dgrid, void* dtheta) {
  DNN_REQUIRE(handle && are_set(output) && dgrid && dtheta);
  const int* dims = output->dims;
  const device::Rows rows = builtin::rows_of(kThetaElements * dims[0], dims[2] * dims[3]);
  return run(handle, "grid_backward", *output, rows, dgrid, {{}, {}, array(*output, dtheta)});
}

cudnnStatus_t SpatialTfSamplerForward(cudnnHandle_t handle,
                                      cudnnSpatialTransformerDescriptor_t output, const void* alpha,
                                      cudnnTensorDescriptor_t x_layout, const void* x,
                                      const void* grid, const void* beta,
                                      cudnnTensorDescriptor_t y_layout, void* y) {
  DNN_REQUIRE(handle && alpha && beta && x && grid && y);
  DNN_TRY(check_images(output, x_layout, y_layout));
  DNN_TRY(check_operands(__func__, *y_layout, {}));
  device::Transform p = {builtin::image({*x_layout, x}), builtin::image({*y_layout, y})};
  p.blend = builtin::on_device(Blend(output->type, alpha, beta));
  return run(handle, "sample_forward", *output, builtin::threads(output->count()), grid, p);
}

cudnnStatus_t SpatialTfSamplerBackward(cudnnHandle_t handle,
                                       cudnnSpatialTransformerDescriptor_t output,
                                       const void* alpha, cudnnTensorDescriptor_t x_layout,
                                       const void* x, const void* beta,
                                       cudnnTensorDescriptor_t dx_layout, void* dx,
                                       const void* grid_alpha, cudnnTensorDescriptor_t dy_layout,
                                       const void* dy, const void* grid, const void* grid_beta,
                                       void* dgrid) {
  DNN_REQUIRE(handle && alpha && beta && grid_alpha && grid_beta && x && dx && dy && grid && dgrid);
  DNN_TRY(check_images(output, x_layout, dy_layout));
  DNN_REQUIRE(dx_layout && dx_layout->same_dims(*x_layout));
  DNN_TRY(check_operands(__func__, *dx_layout, {output}));
  const cudnnDataType_t type = output->type == CUDNN_DATA_DOUBLE ? output->type : CUDNN_DATA_FLOAT;
  const Layout packed = Layout::packed(type, x_layout->rank, x_layout->dims);
  const Scratch scratch(handle, packed.bytes());
  if (!scratch.data()) return CUDNN_STATUS_INTERNAL_ERROR_DEVICE_ALLOCATION_FAILED;
  const Tensor sums(packed, scratch.data());
  DNN_TRY(builtin::fill(handle, 0, sums));

  device::Transform p = {builtin::image({*x_layout, x}), builtin::image({*dy_layout, dy})};
  p.dgrid = array(*output, dgrid);
  p.sums = builtin::image(sums);
  p.blend = builtin::on_device(Blend(type, grid_alpha, grid_beta));
  DNN_TRY(run(handle, "sample_backward", *output, builtin::threads(points_of(*output)), grid, p));
  return builtin::add(handle, Blend(type, alpha, beta), sums, {*dx_layout, dx});
}

}  // namespace kermes::cudnn::api
