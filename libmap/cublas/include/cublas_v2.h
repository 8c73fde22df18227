/* cuBLAS, by the names that programs use. */
#ifndef CUBLAS_V2_H_
#define CUBLAS_V2_H_

#include "cublas_api.h"
#include "kermes/cublas_names.h"

#endif
