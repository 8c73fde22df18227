/* clang would find its own omp.h first, whose locks and constants are not those of libgomp. */
#include __KERMES_HOST_OMP_H__
