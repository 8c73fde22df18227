#include "rocblas_package.h"

#include <dlfcn.h>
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

bool has_gemm_kernels(const RocmLibrary& library, const std::string& target) {
  Dl_info rocblas;
  if (!dladdr(library.symbol("rocblas_create_handle"), &rocblas)) return false;
  if (const char* chosen = getenv("ROCBLAS_TENSILE_LIBPATH")) return names_target(chosen, target);
  std::string path = rocblas.dli_fname;
  // Debian puts a version between the two.
  return names_target(path.substr(0, path.rfind('/')) + "/rocblas/{library,*/library}", target);
}

}  // namespace kermes::libmap
