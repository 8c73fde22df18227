// The convolution descriptor, and the shapes that it allows.
#include "bodies.h"
#include "checks.h"
#include "convolution.h"

namespace kermes::dnn {
namespace {

cudnnStatus_t convolution_shape(const cudnnConvolutionStruct* settings, const Layout* x,
                                const Layout* w, int* dims) {
  DNN_REQUIRE(are_set(settings, x, w));
  DNN_REQUIRE(x->rank == settings->rank + 2 && w->rank == x->rank);
  DNN_REQUIRE(x->dims[1] == int64_t{w->dims[1]} * settings->groups);
  DNN_REQUIRE(w->dims[0] % settings->groups == 0);
  dims[0] = x->dims[0];
  dims[1] = w->dims[0];
  for (int axis = 0; axis < settings->rank; ++axis) {
    int64_t span = int64_t{w->dims[axis + 2] - 1} * settings->dilations[axis] + 1;
    dims[axis + 2] =
        window_count(x->dims[axis + 2], settings->pads[axis], span, settings->strides[axis]);
    DNN_REQUIRE(dims[axis + 2] > 0);
  }
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t convolution_operands(const cudnnConvolutionStruct* settings, const Layout* x,
                                   const Layout* w, const Layout* y) {
  DNN_REQUIRE(are_set(y));
  Layout expected = *y;
  DNN_TRY(convolution_shape(settings, x, w, expected.dims));
  DNN_REQUIRE(y->rank == x->rank && y->same_dims(expected));
  DNN_SUPPORTED(settings->rank <= 3, "more than 3 spatial dimensions");
  DNN_SUPPORTED(is_floating(x->type), "integer tensors");
  DNN_REQUIRE(w->type == x->type && y->type == x->type);
  cudnnDataType_t compute = settings->compute_type;
  DNN_SUPPORTED(compute == x->type || (size_of(x->type) == 2 && compute == CUDNN_DATA_FLOAT),
                "this compute type for these tensors");
  return CUDNN_STATUS_SUCCESS;
}

}  // namespace

cudnnStatus_t describe(Pass pass, cudnnHandle_t handle, const cudnnConvolutionStruct* settings,
                       const Layout* x, const Layout* w, const Layout* y,
                       Convolution* convolution) {
  if (!handle) return bad_param("convolution", "handle");
  DNN_TRY(convolution_operands(settings, x, w, y));
  *convolution = {pass, *settings, {*x, nullptr}, {*w, nullptr}, {*y, nullptr}};
  return check_operands("convolution", convolution->output(), {});
}

}  // namespace kermes::dnn

namespace kermes::cudnn::api {
using namespace dnn;
using Settings = cudnnConvolutionDescriptor_t;

cudnnStatus_t CreateConvolutionDescriptor(Settings* settings) { return create(settings); }
cudnnStatus_t DestroyConvolutionDescriptor(Settings settings) { return destroy(settings); }

cudnnStatus_t SetConvolutionNdDescriptor(Settings settings, int rank, const int* pads,
                                         const int* strides, const int* dilations,
                                         cudnnConvolutionMode_t mode, cudnnDataType_t type) {
  DNN_REQUIRE(settings && rank > 0 && pads && strides && dilations);
  DNN_REQUIRE(at_most(mode, CUDNN_CROSS_CORRELATION) && at_most(type, CUDNN_DATA_FP8_E5M3));
  DNN_SUPPORTED(rank <= kMaxSpatialRank, "more than CUDNN_DIM_MAX - 2 dimensions");
  cudnnConvolutionStruct result = *settings;  // the group count and the math type stay
  result.rank = rank;
  result.mode = mode;
  result.compute_type = type;
  for (int axis = 0; axis < rank; ++axis) {
    DNN_REQUIRE(pads[axis] >= 0 && strides[axis] > 0 && dilations[axis] > 0);
    result.pads[axis] = pads[axis];
    result.strides[axis] = strides[axis];
    result.dilations[axis] = dilations[axis];
  }
  *settings = result;
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t SetConvolution2dDescriptor(Settings settings, int pad_h, int pad_w, int u, int v,
                                         int dilation_h, int dilation_w,
                                         cudnnConvolutionMode_t mode, cudnnDataType_t type) {
  const int pads[] = {pad_h, pad_w}, strides[] = {u, v}, dilations[] = {dilation_h, dilation_w};
  return SetConvolutionNdDescriptor(settings, 2, pads, strides, dilations, mode, type);
}

cudnnStatus_t GetConvolutionNdDescriptor(Settings settings, int requested, int* rank, int* pads,
                                         int* strides, int* dilations, cudnnConvolutionMode_t* mode,
                                         cudnnDataType_t* type) {
  DNN_REQUIRE(settings && requested >= 0);
  give(rank, settings->rank);
  give_some(pads, requested, settings->pads, settings->rank);
  give_some(strides, requested, settings->strides, settings->rank);
  give_some(dilations, requested, settings->dilations, settings->rank);
  give(mode, settings->mode);
  give(type, settings->compute_type);
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t GetConvolution2dDescriptor(Settings settings, int* pad_h, int* pad_w, int* u, int* v,
                                         int* dilation_h, int* dilation_w,
                                         cudnnConvolutionMode_t* mode, cudnnDataType_t* type) {
  DNN_REQUIRE(settings && (settings->rank == 2 || settings->rank == 0));
  give_each(settings->pads, {pad_h, pad_w});
  give_each(settings->strides, {u, v});
  give_each(settings->dilations, {dilation_h, dilation_w});
  give(mode, settings->mode);
  give(type, settings->compute_type);
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t SetConvolutionGroupCount(Settings settings, int groups) {
  DNN_REQUIRE(settings && groups > 0);
  settings->groups = groups;
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t GetConvolutionGroupCount(Settings settings, int* groups) {
  DNN_REQUIRE(settings && groups);
  *groups = settings->groups;
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t SetConvolutionMathType(Settings settings, cudnnMathType_t math_type) {
  DNN_REQUIRE(settings && at_most(math_type, CUDNN_FMA_MATH));
  settings->math_type = math_type;
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t GetConvolutionMathType(Settings settings, cudnnMathType_t* math_type) {
  DNN_REQUIRE(settings && math_type);
  *math_type = settings->math_type;
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t SetConvolutionReorderType(Settings settings, cudnnReorderType_t reorder_type) {
  DNN_REQUIRE(settings && at_most(reorder_type, CUDNN_NO_REORDER));
  settings->reorder_type = reorder_type;
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t GetConvolutionReorderType(Settings settings, cudnnReorderType_t* reorder_type) {
  DNN_REQUIRE(settings && reorder_type);
  *reorder_type = settings->reorder_type;
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t GetConvolutionNdForwardOutputDim(Settings settings, cudnnTensorDescriptor_t x,
                                               cudnnFilterDescriptor_t w, int rank, int* dims) {
  int result[kMaxRank];
  DNN_TRY(convolution_shape(settings, x, w, result));
  DNN_REQUIRE(dims && rank == x->rank);
  give_some(dims, rank, result, rank);
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t GetConvolution2dForwardOutputDim(Settings settings, cudnnTensorDescriptor_t x,
                                               cudnnFilterDescriptor_t filter, int* n, int* c,
                                               int* h, int* w) {
  DNN_REQUIRE(n && c && h && w);
  int dims[4];
  DNN_TRY(GetConvolutionNdForwardOutputDim(settings, x, filter, 4, dims));
  give_each(dims, {n, c, h, w});
  return CUDNN_STATUS_SUCCESS;
}

}  // namespace kermes::cudnn::api
