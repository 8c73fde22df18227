#include "hip_loader.h"

#include "capture.h"
#include "faults.h"
#include "gpu_search.h"
#include "host_functions.h"
#include "kermes/service.h"
#include "mappings.h"
#include "shared_events.h"
#include "visible_devices.h"

namespace kermes::runtime {
namespace {

constexpr const char* HIP_NAMES[] = {"libamdhip64.so.7", "libamdhip64.so.6"};
constexpr const char* SIMULATED_RELEASES[] = {"libamdhip64.so.6.3.", "libamdhip64.so.6.4."};

std::string setting(const char* name) {
  const char* value = getenv(name);
  return value ? value : "";
}

void* open_hip(const std::string& prefix, int flags = 0) {
  for (const char* name : HIP_NAMES)
    if (void* library = dlopen((prefix + name).c_str(), RTLD_NOW | flags)) return library;
  return nullptr;
}

void* open_in_toolkit(const char* path) {
  if (toolkit().empty()) {
    say("error: the runtime library is outside its toolkit, and so cannot find %s", path);
    return nullptr;
  }
  void* library = dlopen((toolkit() / path).c_str(), RTLD_NOW);
  if (!library) say("error: %s; `kermes doctor` checks the installation", dlerror());
  return library;
}

void* open_toolchain_hip() { return open_in_toolkit("toolchain/lib/libamdhip64.so.6"); }

// Where ROCM_PATH may have its libraries. The last is Debian's way, under /usr.
std::vector<std::string> rocm_folders() {
  std::string rocm = setting("ROCM_PATH");
  if (rocm.empty()) return {};
  return {rocm + "/lib/", rocm + "/lib64/", rocm + "/lib/x86_64-linux-gnu/"};
}

void* open_for_hardware() {
  if (void* loaded = open_hip("", RTLD_NOLOAD)) return loaded;
  for (const auto& folder : rocm_folders())
    if (void* library = open_hip(folder)) return library;
  if (std::string rocm = setting("ROCM_PATH"); !rocm.empty())
    say("warning: no HIP 6 or 7 loads from ROCM_PATH=%s, so another is used", rocm.c_str());
  for (const char* prefix : {"", "/opt/rocm/lib/"})
    if (void* library = open_hip(prefix)) return library;
  return open_toolchain_hip();
}

// The file's name tells the release, so one that gfxsim may not carry is never loaded.
void* open_simulated_release(const std::string& folder) {
  std::error_code missing;
  auto file = std::filesystem::canonical(folder + "libamdhip64.so.6", missing);
  for (const char* release : SIMULATED_RELEASES)
    if (file.filename().string().rfind(release, 0) == 0) return dlopen(file.c_str(), RTLD_NOW);
  return nullptr;
}

// HIP asks for its HSA runtime by name, and gets the one that is loaded already.
void* open_for_software(Platform& platform) {
  void* gfxsim = open_in_toolkit("lib64/gfxsim/libhsa-runtime64.so.1");
  if (!gfxsim) return nullptr;
  platform.cut_short =
      reinterpret_cast<decltype(platform.cut_short)>(dlsym(gfxsim, "gfxsim_cut_short"));
  platform.lend = reinterpret_cast<decltype(platform.lend)>(dlsym(gfxsim, "gfxsim_lend"));
  auto folders = rocm_folders();
  if (folders.empty()) folders = {"/opt/rocm/lib/", "/usr/lib/x86_64-linux-gnu/", "/usr/lib64/"};
  for (const auto& folder : folders)
    if (void* library = open_simulated_release(folder)) return library;
  return open_toolchain_hip();
}

template <class Function>
bool bind(Function*& slot, void* library, const char* name) {
  slot = reinterpret_cast<Function*>(dlsym(library, name));
  if (!slot) say("error: kermes needs HIP 6 or 7: %s", dlerror());
  return slot;
}

}  // namespace

cudaError_t load_hip(Platform& platform) {
  std::string choice = setting("KERMES_DEVICE");
  bool asked_for_software = choice == "sim" || choice.rfind("sim:", 0) == 0;
  if (!choice.empty() && choice != "hardware" && !asked_for_software) {
    say("error: KERMES_DEVICE=%s: expected hardware, or sim[:TARGET[:COUNT]] such as sim:gfx942",
        choice.c_str());
    return cudaErrorNoDevice;
  }
  platform.simulated = asked_for_software || (choice.empty() && !has_amd_gpu());
  platform.fell_back = platform.simulated && !asked_for_software;

  void* library = platform.simulated ? open_for_software(platform) : open_for_hardware();
  if (!library) return cudaErrorInsufficientDriver;
#define X(name) \
  if (!bind(hip.name, library, #name)) return cudaErrorInsufficientDriver;
  HIP_FUNCTIONS(X)
#undef X
  bypass_host_functions();
  split_at_mappings();
  add_shared_events();
  guard_hip();

  TRY(start_with_visible_devices(library, platform.devices));
  if (platform.devices > 0) {
    watch_for_faults(library);
    return cudaSuccess;
  }
  // The software GPU gives its own reasons.
  if (!platform.simulated)
    say("error: cannot use an AMD GPU: %s. KERMES_DEVICE=sim chooses the software GPU",
        why_no_gpu().c_str());
  return cudaErrorNoDevice;
}

}  // namespace kermes::runtime
