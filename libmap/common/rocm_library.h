// Finds and loads one of ROCm's libraries, beside the HIP that the runtime has loaded.
#pragma once

#include <string>

#include "core/hip_streams.h"
#include "core/notices.h"

namespace kermes::libmap {

struct RocmPackage {
  const char* name;       // "rocBLAS"
  const char* for_hip_6;  // its soname
  const char* for_hip_7;
  const char* package_name;  // "rocblas (Debian: librocblas4)"
};

class RocmLibrary {
 public:
  // Looks in ROCM_PATH, the library path and /opt/rocm. The library stays loaded for good.
  // KERMES_LIBRARIES=builtin finds nothing. The runtime must have a device by now.
  explicit RocmLibrary(const RocmPackage& package);

  explicit operator bool() const { return library_; }

  // Why it is not loaded, such as "rocBLAS is not installed".
  const std::string& problem() const { return problem_; }

  // Null if the library or the symbol is missing.
  void* symbol(const char* name) const;

  template <class Function>
  bool bind(Function*& slot, const char* name) const {
    return (slot = reinterpret_cast<Function*>(symbol(name)));
  }

  // Says once that `cuda_name`, such as "cuBLAS", runs on built-in kernels because of `problem`.
  void say_built_in(const char* cuda_name, const std::string& problem) const;

  // Says once that `function` cannot run because of `problem`, and names the package.
  void say_needed(const char* function, const std::string& problem) const;

 private:
  const RocmPackage package_;
  void* library_ = nullptr;
  std::string problem_;
};

// A device's target, such as "gfx942".
std::string target_of(int device);

}  // namespace kermes::libmap
