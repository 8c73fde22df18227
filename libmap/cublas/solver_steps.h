// The argument of solver_steps.cu's kernels.
#pragma once

namespace kermes::cublas::solver {

// A batch of n by n matrices. Each kernel says which fields it uses.
struct Step {
  int n, batch;
  int parts;  // 2 for complex numbers
  const void* from;
  int from_step;
  void* to;
  int to_step;
  void* memory;
  int* numbers;
};

}  // namespace kermes::cublas::solver
