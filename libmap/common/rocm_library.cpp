#include "rocm_library.h"

#include <dlfcn.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <vector>

namespace kermes::libmap {
namespace {

void* loaded(const char* soname) { return dlopen(soname, RTLD_NOW | RTLD_NOLOAD); }

void* loaded_hip() {
  void* hip = loaded("libamdhip64.so.7");
  return hip ? hip : loaded("libamdhip64.so.6");
}

bool built_in_is_chosen() {
  const char* choice = getenv("KERMES_LIBRARIES");
  if (!choice || !*choice) return false;
  if (strcmp(choice, "builtin") == 0) return true;
  say("warning: KERMES_LIBRARIES=%s is ignored; its only value is builtin", choice);
  return false;
}

// The empty prefix stands for the library path.
std::vector<std::string> prefixes() {
  const char* rocm = getenv("ROCM_PATH");
  if (!rocm || !*rocm) return {"", "/opt/rocm/lib/"};
  std::string root = rocm;
  return {root + "/lib/", root + "/lib64/", "", "/opt/rocm/lib/"};
}

}  // namespace

RocmLibrary::RocmLibrary(const RocmPackage& package) : package_(package) {
  if (built_in_is_chosen()) {
    problem_ = "KERMES_LIBRARIES is builtin";
    return;
  }
  bool is_hip_7 = loaded("libamdhip64.so.7");
  void* hip = loaded_hip();
  std::string name = package.name, soname = is_hip_7 ? package.for_hip_7 : package.for_hip_6;
  problem_ = "no " + name + " for HIP " + (is_hip_7 ? "7" : "6") + " was found";
  for (const std::string& prefix : prefixes()) {
    std::string path = prefix + soname;
    void* library = dlopen(path.c_str(), RTLD_NOW);
    if (!library) {
      std::string error = dlerror();
      bool is_absent = prefix.empty() ? error.rfind(soname + ": cannot open", 0) == 0
                                      : access(path.c_str(), F_OK) != 0;
      if (!is_absent) problem_ = name + " does not load (" + error + ")";
    } else if (!hip || dlsym(library, "hipMalloc") != dlsym(hip, "hipMalloc")) {
      // A second HIP would know neither our memory nor our streams.
      problem_ = path + " was built for another HIP than the one in use";
    } else {
      library_ = library;
      problem_.clear();
      return;
    }
  }
}

void* RocmLibrary::symbol(const char* name) const {
  return library_ ? dlsym(library_, name) : nullptr;
}

void RocmLibrary::say_built_in(const char* cuda_name, const std::string& problem) const {
  if (built_in_is_chosen()) return;
  say("%s, so %s runs on slower built-in kernels. KERMES_LIBRARIES=builtin hides this line",
      problem.c_str(), cuda_name);
}

void RocmLibrary::say_needed(const char* function, const std::string& problem) const {
  say("%s needs %s, and %s. Install the package %s, or set ROCM_PATH", function, package_.name,
      problem.c_str(), package_.package_name);
}

std::string target_of(int device) {
  void* hip = loaded_hip();
  void* found = hip ? dlsym(hip, "hipGetDevicePropertiesR0600") : nullptr;
  auto get = reinterpret_cast<decltype(&hipGetDevicePropertiesR0600)>(found);
  hipDeviceProp_t properties;
  if (!get || get(&properties, device) != hipSuccess) return "";
  return {properties.gcnArchName, strcspn(properties.gcnArchName, ":")};
}

}  // namespace kermes::libmap
