#include "rocblas_package.h"

#include <glob.h>

#include <cstdlib>

namespace kermes::libmap {
namespace {

bool names_target(const std::string& folder, const std::string& target) {
  glob_t found;
  std::string pattern = folder + "/*" + target + "{,[-_.]*}";
  if (glob(pattern.c_str(), GLOB_BRACE | GLOB_NOSORT, nullptr, &found) != 0) return false;
  globfree(&found);
  return true;
}

}  // namespace

bool has_gemm_kernels(const RocmLibrary& rocblas, const std::string& target) {
  if (!rocblas) return false;
  if (const char* chosen = getenv("ROCBLAS_TENSILE_LIBPATH")) return names_target(chosen, target);
  // Debian puts a version between the two.
  return names_target(rocblas.folder() + "/rocblas/{library,*/library}", target);
}

}  // namespace kermes::libmap
