// Whether the machine has an AMD GPU, and whether this process may use it.
#pragma once

#include <glob.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <string>

namespace kermes::runtime {

// The number that a sysfs file holds, or 0.
inline unsigned read_hex(const std::string& path) {
  unsigned value = 0;
  if (FILE* file = fopen(path.c_str(), "re")) {
    if (fscanf(file, "%x", &value) != 1) value = 0;
    fclose(file);
  }
  return value;
}

// Whether `test` holds for any path that matches a shell pattern.
template <class Test>
bool any_path(const std::string& pattern, Test test) {
  glob_t paths;
  bool found = false;
  if (glob(pattern.c_str(), GLOB_NOSORT, nullptr, &paths) == 0)
    for (size_t index = 0; index < paths.gl_pathc && !found; ++index)
      found = test(std::string(paths.gl_pathv[index]));
  globfree(&paths);
  return found;
}

// The PCI bus shows a GPU even without its driver, and in a container without its device files.
inline bool has_amd_gpu(const std::string& root = "") {
  constexpr unsigned AMD = 0x1002, DISPLAY = 0x03, ACCELERATOR = 0x12;
  return access((root + "/dev/kfd").c_str(), F_OK) == 0 ||
         any_path(root + "/sys/bus/pci/devices/*", [](const std::string& device) {
           if (read_hex(device + "/vendor") != AMD) return false;
           unsigned kind = read_hex(device + "/class") >> 16;
           return kind == DISPLAY || kind == ACCELERATOR;
         });
}

// Why HIP found no device.
inline std::string why_no_gpu(const std::string& root = "") {
  if (!has_amd_gpu(root)) return "this machine has no AMD GPU";
  auto usable = [](const std::string& path) { return access(path.c_str(), R_OK | W_OK) == 0; };
  if (!usable(root + "/dev/kfd")) {
    if (errno == ENOENT)
      return "/dev/kfd is missing: load the amdgpu driver, or start the container with "
             "--device=/dev/kfd --device=/dev/dri";
    return std::string("/dev/kfd: ") + strerror(errno) + ": join the render and video groups";
  }
  if (!any_path(root + "/dev/dri/renderD*", usable))
    return "no /dev/dri/renderD* can be opened: join the render and video groups, or start the "
           "container with --device=/dev/dri";
  return "HIP shows no device: check CUDA_VISIBLE_DEVICES, HIP_VISIBLE_DEVICES and "
         "ROCR_VISIBLE_DEVICES, and that the ROCm in ROCM_PATH knows this GPU";
}

}  // namespace kermes::runtime
