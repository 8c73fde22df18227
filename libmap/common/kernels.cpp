#include "kernels.h"

#include <map>
#include <mutex>
#include <set>

#include "core/notices.h"
#include "kermes/service.h"

extern "C" {
void** __cudaRegisterFatBinary(void* wrapper);
void __cudaRegisterFunction(void** handle, const void* host, const char* unused, const char* name);
}

namespace kermes::libmap {
namespace {

// A unit as the runtime knows it. Its fat binary holds portable bitcode, from which the runtime
// makes each device's code, and makes it again after a reset.
struct Module {
  std::mutex mutex;
  bool is_tried = false;
  std::string binary;
  struct {
    unsigned magic = 0x466243B1, version = 1;
    const char* data = nullptr;
  } wrapper;
  void** handle = nullptr;
  std::set<std::string, std::less<>> kernels;  // the address of each name stands for its kernel
};

Module& module_for(const Unit& unit) {
  static std::mutex mutex;
  static auto& modules = *new std::map<std::string, Module>;  // the runtime points into these
  std::lock_guard lock(mutex);
  return modules[unit.macros + ' ' + unit.source];
}

void compile(const Unit& unit, Module& module) {
  Reply reply = ask_service({"kernels", unit.source, unit.macros}, {});
  if (!reply.ok) {
    reply.data.erase(reply.data.find_last_not_of('\n') + 1);
    say("error: cannot compile the built-in kernels of %s, which takes kermes's Python package and "
        "g++ on this machine: %s",
        unit.source, reply.data.c_str());
    return;
  }
  module.binary = std::move(reply.data);
  module.wrapper.data = module.binary.data();
  module.handle = __cudaRegisterFatBinary(&module.wrapper);
}

}  // namespace

cudaError_t find_kernel(const Unit& unit, const char* name, const void*& function) {
  Module& module = module_for(unit);
  std::lock_guard lock(module.mutex);
  if (!module.is_tried) compile(unit, module);
  module.is_tried = true;
  if (!module.handle) return cudaErrorJitCompilerNotFound;
  auto kernel = module.kernels.find(name);
  if (kernel == module.kernels.end()) {
    kernel = module.kernels.emplace(name).first;
    __cudaRegisterFunction(module.handle, &*kernel, nullptr, kernel->c_str());
  }
  function = &*kernel;
  return cudaSuccess;
}

}  // namespace kermes::libmap
