/* cuDNN's tensor operations and simple layers. */
#ifndef CUDNN_OPS_H_
#define CUDNN_OPS_H_

#include "cudnn_graph.h"
#include "kermes/cudnn_layers.h"
#include "kermes/cudnn_normalization.h"
#include "kermes/cudnn_tensors.h"

#define CUDNN_OPS_MAJOR CUDNN_MAJOR
#define CUDNN_OPS_MINOR CUDNN_MINOR
#define CUDNN_OPS_PATCH CUDNN_PATCHLEVEL

#endif
