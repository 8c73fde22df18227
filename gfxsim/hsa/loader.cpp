#include "loader.h"

#include <mutex>
#include <set>
#include <unordered_map>
#include <utility>
#include <vector>

namespace gfxsim::hsa {
namespace {

struct Executable {
  Externals externals;
  std::vector<std::shared_ptr<const CodeObject>> objects;
  bool frozen = false;
};

struct Loaded {
  std::mutex mutex;
  std::set<const Executable*> executables;
  std::unordered_map<uint64_t, std::shared_ptr<const Symbol>> kernels;
};

Loaded& loaded = *new Loaded;

uint64_t number(const void* address) { return reinterpret_cast<uint64_t>(address); }

hsa_status_t query_executable(const void* address, hsa_executable_t* out) {
  std::lock_guard guard(loaded.mutex);
  for (const Executable* executable : loaded.executables)
    for (const auto& object : executable->objects)
      if (object->contains(address))
        return answer<hsa_executable_t>(out, handle_of<hsa_executable_t>(executable));
  return HSA_STATUS_ERROR_INVALID_ARGUMENT;
}

hsa_status_t query_host_address(const void* address, const void** out) {
  hsa_executable_t owner;
  if (hsa_status_t status = query_executable(address, &owner)) return status;
  return answer<const void*>(out, address);
}

// Only debuggers ask.
hsa_status_t query_segment_descriptors(hsa_ven_amd_loader_segment_descriptor_t*, size_t*) {
  return HSA_STATUS_ERROR;
}

// The fields of a kernel descriptor that HSA reports.
struct Descriptor {
  uint32_t group_segment_size, private_segment_size, kernarg_size;
  uint8_t others[44];
  uint16_t properties;

  static constexpr uint16_t USES_DYNAMIC_STACK = 1 << 11;
};

hsa_status_t kernel_info(const Symbol& kernel, hsa_executable_symbol_info_t attribute, void* out) {
  Descriptor descriptor;
  memcpy(&descriptor, kernel.address, sizeof descriptor);
  switch (attribute) {
    case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT:
      return answer<uint64_t>(out, number(kernel.address));
    case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_KERNARG_SEGMENT_SIZE:
      return answer<uint32_t>(out, descriptor.kernarg_size);
    case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_KERNARG_SEGMENT_ALIGNMENT:
      return answer<uint32_t>(out, 16);
    case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_GROUP_SEGMENT_SIZE:
      return answer<uint32_t>(out, descriptor.group_segment_size);
    case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_PRIVATE_SEGMENT_SIZE:
      return answer<uint32_t>(out, descriptor.private_segment_size);
    case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_DYNAMIC_CALLSTACK:
      return answer<bool>(out, descriptor.properties & Descriptor::USES_DYNAMIC_STACK);
    default:
      return HSA_STATUS_ERROR_INVALID_ARGUMENT;
  }
}

hsa_status_t variable_info(const Symbol& variable, hsa_executable_symbol_info_t attribute,
                           void* out) {
  switch (attribute) {
    case HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_ADDRESS:
      return answer<uint64_t>(out, number(variable.address));
    case HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_SIZE:
      return answer<uint32_t>(out, variable.size);
    case HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_IS_CONST:
      return answer<bool>(out, variable.is_constant);
    default:
      return HSA_STATUS_ERROR_INVALID_ARGUMENT;
  }
}

}  // namespace

const hsa_ven_amd_loader_1_00_pfn_t LOADER_EXTENSION = {
    query_host_address, query_segment_descriptors, query_executable};

std::shared_ptr<const Symbol> kernel_at(uint64_t descriptor) {
  std::lock_guard guard(loaded.mutex);
  auto found = loaded.kernels.find(descriptor);
  return found == loaded.kernels.end() ? nullptr : found->second;
}

}  // namespace gfxsim::hsa

using namespace gfxsim::hsa;

// The caller keeps the bytes for as long as the reader.
hsa_status_t hsa_code_object_reader_create_from_memory(const void* file, size_t size,
                                                       hsa_code_object_reader_t* out) {
  if (!file || !size) return HSA_STATUS_ERROR_INVALID_ARGUMENT;
  *out = handle_of<hsa_code_object_reader_t>(
      new std::string_view(static_cast<const char*>(file), size));
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_code_object_reader_destroy(hsa_code_object_reader_t reader) {
  delete behind<std::string_view>(reader);
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_executable_create_alt(hsa_profile_t, hsa_default_float_rounding_mode_t,
                                       const char*, hsa_executable_t* out) {
  std::lock_guard guard(loaded.mutex);
  *out = handle_of<hsa_executable_t>(*loaded.executables.insert(new Executable).first);
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_executable_destroy(hsa_executable_t handle) {
  Executable* executable = behind<Executable>(handle);
  std::unique_lock lock(loaded.mutex);
  if (!loaded.executables.erase(executable)) return HSA_STATUS_ERROR_INVALID_EXECUTABLE;
  for (const auto& object : executable->objects)
    for (const auto& [name, symbol] : object->symbols())
      loaded.kernels.erase(number(symbol.address));
  lock.unlock();
  delete executable;
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_executable_agent_global_variable_define(hsa_executable_t handle, hsa_agent_t,
                                                         const char* name, void* address) {
  Executable& executable = *behind<Executable>(handle);
  if (executable.frozen) return HSA_STATUS_ERROR_FROZEN_EXECUTABLE;
  bool is_new = executable.externals.emplace(name, address).second;
  return is_new ? HSA_STATUS_SUCCESS : HSA_STATUS_ERROR_VARIABLE_ALREADY_DEFINED;
}

hsa_status_t hsa_executable_load_agent_code_object(hsa_executable_t handle, hsa_agent_t agent,
                                                   hsa_code_object_reader_t reader, const char*,
                                                   hsa_loaded_code_object_t* out) try {
  Executable& executable = *behind<Executable>(handle);
  const Agent& gpu = *behind<Agent>(agent);
  if (executable.frozen) return HSA_STATUS_ERROR_FROZEN_EXECUTABLE;
  if (!gpu.target) return HSA_STATUS_ERROR_INVALID_AGENT;
  auto object =
      std::make_shared<CodeObject>(gpu, *behind<std::string_view>(reader), executable.externals);

  std::lock_guard guard(loaded.mutex);
  executable.objects.push_back(object);
  for (const auto& [name, symbol] : object->symbols())
    if (symbol.is_kernel) loaded.kernels[number(symbol.address)] = {object, &symbol};
  if (out) *out = handle_of<hsa_loaded_code_object_t>(object.get());
  return HSA_STATUS_SUCCESS;
} catch (hsa_status_t refusal) {
  return refusal;
}

hsa_status_t hsa_executable_freeze(hsa_executable_t handle, const char*) {
  bool was_frozen = std::exchange(behind<Executable>(handle)->frozen, true);
  return was_frozen ? HSA_STATUS_ERROR_FROZEN_EXECUTABLE : HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_executable_get_symbol_by_name(hsa_executable_t executable, const char* name,
                                               const hsa_agent_t* agent,
                                               hsa_executable_symbol_t* out) {
  for (const auto& object : behind<Executable>(executable)->objects) {
    auto found = object->symbols().find(name);
    if (found == object->symbols().end() || (agent && behind<Agent>(*agent) != &object->gpu()))
      continue;
    *out = handle_of<hsa_executable_symbol_t>(&found->second);
    return HSA_STATUS_SUCCESS;
  }
  return HSA_STATUS_ERROR_INVALID_SYMBOL_NAME;
}

hsa_status_t hsa_executable_iterate_symbols(hsa_executable_t executable,
                                            hsa_status_t (*visit)(hsa_executable_t,
                                                                  hsa_executable_symbol_t, void*),
                                            void* data) {
  return visit_each(behind<Executable>(executable)->objects, [&](const auto& object) {
    return visit_each(object->symbols(), [&](const auto& entry) {
      return visit(executable, handle_of<hsa_executable_symbol_t>(&entry.second), data);
    });
  });
}

hsa_status_t hsa_executable_symbol_get_info(hsa_executable_symbol_t handle,
                                            hsa_executable_symbol_info_t attribute, void* out) {
  const Symbol& symbol = *behind<Symbol>(handle);
  switch (attribute) {
    case HSA_EXECUTABLE_SYMBOL_INFO_TYPE:
      return answer<uint32_t>(out,
                              symbol.is_kernel ? HSA_SYMBOL_KIND_KERNEL : HSA_SYMBOL_KIND_VARIABLE);
    case HSA_EXECUTABLE_SYMBOL_INFO_NAME_LENGTH:
      return answer<uint32_t>(out, symbol.name.size());
    case HSA_EXECUTABLE_SYMBOL_INFO_NAME:
      return answer_text(out, symbol.name, symbol.name.size());
    default:
      return symbol.is_kernel ? kernel_info(symbol, attribute, out)
                              : variable_info(symbol, attribute, out);
  }
}
