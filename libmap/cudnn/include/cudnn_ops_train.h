/* A header of cuDNN 8, which version 9 merged. */
#include "cudnn_ops.h"
