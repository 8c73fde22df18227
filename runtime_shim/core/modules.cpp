#include <algorithm>

#include "allocations.h"
#include "capture.h"
#include "children.h"
#include "record.h"
#include "registry.h"

namespace kermes::runtime {
namespace {

// Registration runs under the dynamic loader's lock, and HIP takes that lock too. So no HIP call
// is made under this one.
struct Registry {
  std::shared_mutex mutex;
  std::vector<Module*> modules;
  // An inline function or a template has one host address, and is in every module that uses it.
  std::unordered_map<const void*, std::vector<Symbol>> symbols;
  std::vector<std::unordered_map<const void*, Kernel*>> found_kernels;  // by device
  std::vector<ManagedVariable> unpinned;
};

Registry& registry() {
  static auto& registry = *new Registry;
  return registry;
}

// Each thread's latest finds, so that a launch takes no lock. They count only in their era.
struct RecentKernel {
  const void* host;
  const Device* device;
  uint64_t era;
  Kernel* kernel;
};
constexpr size_t RECENT_KERNELS = 61;  // a prime, as functions lie at regular distances
thread_local RecentKernel recent_kernels[RECENT_KERNELS];
std::atomic<uint64_t> kernel_era{1};

// The caller holds the registry's lock alone.
void forget_found_kernels() {
  registry().found_kernels.clear();
  ++kernel_era;
}

Module* module_of(void** handle) { return reinterpret_cast<Module*>(handle); }

template <class T, class Test>
void erase_where(std::vector<T>& values, Test test) {
  values.erase(std::remove_if(values.begin(), values.end(), test), values.end());
}

cudaError_t load_device_runtime(Device& device, Image& image) {
  Variable table, state;
  if (!find_global(image, DEVICE_RUNTIME_STATE, state)) return cudaSuccess;
  if (!find_global(image, KERNEL_TABLE, table)) return cudaErrorInvalidKernelImage;
  image.family = std::make_shared<Family>(device);
  TRY(image.family->open(table, [&](const std::string& name, Kernel*& kernel) {
    return kernel_named(device, image, name, kernel);
  }));
  return set_global(state, image.family->state());
}

// Gives the image in `slot`, which is first loaded with the code that `find` gives if it is empty.
template <class Find>
cudaError_t fill(Device& device, Module& module, std::unique_ptr<Image>& slot, Image*& image,
                 Find find) {
  if (!slot) {
    auto fresh = std::make_unique<Image>();
    fresh->unusable = find(fresh->code);
    if (!fresh->unusable && !fresh->code.code_object.empty())
      TRY(load_code(device, module, *fresh));
    TRY(load_device_runtime(device, *fresh));
    slot = std::move(fresh);
  }
  image = slot.get();
  return image->unusable;
}

template <class Images, class Key>
const Image* image_at(const Images& images, Key key) {
  auto found = images.find(key);
  return found == images.end() ? nullptr : found->second.get();
}

cudaError_t load_kernel(Device& device, const void* host, Symbol symbol, Kernel*& kernel) {
  std::lock_guard lock(symbol.module->mutex);
  Image* image;
  TRY(find_image(device, *symbol.module, symbol.name, image));
  return kernel_named(device, *image, symbol.name, kernel);
}

Kernel* found_before(const Device& device, const void* host) {
  size_t place = (reinterpret_cast<uintptr_t>(host) + device.index) % RECENT_KERNELS;
  RecentKernel& recent = recent_kernels[place];
  if (recent.host == host && recent.device == &device && recent.era == kernel_era)
    return recent.kernel;
  std::shared_lock lock(registry().mutex);
  if (size_t(device.index) >= registry().found_kernels.size()) return nullptr;
  const auto& kernels = registry().found_kernels[device.index];
  auto found = kernels.find(host);
  if (found == kernels.end()) return nullptr;
  recent = {host, &device, kernel_era, found->second};
  return found->second;
}

}  // namespace

cudaError_t load_code(Device& device, Module& module, Image& image) {
  OutsideCapture own_work;
  // Given an address in a mapped file, HIP reopens the file, and fails if its path has a space.
  image.on_heap = image.code.code_object;
  TRY(hip.hipModuleLoadData(&image.handle, image.on_heap.data()));
  if (recording) note_code(image.on_heap);
  TRY(allocate_managed_variables(module, image));
  Variable global;
  for (const ManagedVariable& variable : module.managed) {
    if (!find_global(image, variable.name, global)) continue;
    void* on_device;
    TRY(hip.hipHostGetDevicePointer(&on_device, variable.storage, 0));
    if (on_device != variable.storage)
      say("warning: this driver gives __managed__ variables other addresses on the device; to pass "
          "one to a kernel, use cudaGetSymbolAddress");
    TRY(set_global(global, on_device));
  }
  for (const char* name : {heap::FOR_MALLOC, heap::FOR_FREE}) {
    if (!find_global(image, name, global)) continue;
    heap::State* state;
    TRY(device.heap.open(name == heap::FOR_MALLOC, device.limit(cudaLimitMallocHeapSize), state));
    TRY(set_global(global, state));
  }
  image.sends_messages = find_global(image, "__kermes_runtime", global);
  if (!image.sends_messages) return cudaSuccess;
  messages::Connection connection;
  TRY(device.channel.open(device.limit(cudaLimitPrintfFifoSize), connection));
  return set_global(global, connection);
}

cudaError_t kernel_named(const Device& device, Image& image, std::string_view name,
                         Kernel*& kernel) {
  auto position = image.code.positions.find(name);
  if (position == image.code.positions.end()) return cudaErrorInvalidDeviceFunction;
  const KernelEntry& entry = image.code.kernels[position->second];
  kernel = &image.kernels[position->second];
  if (kernel->name) return cudaSuccess;
  if (hip.hipModuleGetFunction(&kernel->function, image.handle, entry.name.data()) != hipSuccess)
    return cudaErrorInvalidDeviceFunction;
  kernel->name = entry.name.data();
  kernel->record = entry.record;
  kernel->parameters = entry.parameters;
  kernel->sends_messages = image.sends_messages;
  kernel->family = image.family.get();
  kernel->most_dynamic_shared =
      std::max(0, int(device.properties.sharedMemPerBlock) - int(kernel->record.shared_bytes));
  kernel->shared_carveout = cudaSharedmemCarveoutDefault;
  return cudaSuccess;
}

void add_module(Module* module) {
  std::unique_lock lock(registry().mutex);
  registry().modules.push_back(module);
}

bool is_registered(const Module* module) {
  std::shared_lock lock(registry().mutex);
  const std::vector<Module*>& all = registry().modules;
  return std::find(all.rbegin(), all.rend(), module) != all.rend();
}

std::vector<Module*> modules_of_context(unsigned long long id) {
  std::shared_lock lock(registry().mutex);
  std::vector<Module*> found = registry().modules;
  erase_where(found, [&](const Module* module) { return module->context != id; });
  return found;
}

const std::map<std::string, const void*>& functions_of(Module& module) {
  std::lock_guard lock(module.mutex);
  if (module.functions.empty())
    for (const void* host : module.symbols)
      for (Symbol symbol : symbols_for(host))
        if (symbol.kind == Symbol::KERNEL && symbol.module == &module)
          module.functions[symbol.name] = host;
  return module.functions;
}

void add_symbol(const void* host, Symbol symbol) {
  std::unique_lock lock(registry().mutex);
  symbol.module->symbols.push_back(host);
  registry().symbols[host].push_back(symbol);
}

std::vector<Symbol> symbols_for(const void* host) {
  std::shared_lock lock(registry().mutex);
  auto found = registry().symbols.find(host);
  return found == registry().symbols.end() ? std::vector<Symbol>() : found->second;
}

bool find_global(const Image& image, const char* name, Variable& variable) {
  return image.handle && hip.hipModuleGetGlobal(&variable.address, &variable.size, image.handle,
                                                name) == hipSuccess;
}

cudaError_t find_image(Device& device, Module& module, Image*& image) {
  return fill(device, module, module.images[device.index], image, [&](TargetCode& code) {
    return module.wrapper ? find_code(module.wrapper, device.target, code)
                          : compile_source(module, device.target, code);
  });
}

cudaError_t find_image(Device& device, Module& module, const char* name, Image*& image) {
  TRY(find_image(device, module, image));
  const Plan& plan = image->code.plan;
  auto piece = plan.piece_of.find(name);
  if (piece == plan.piece_of.end()) return cudaSuccess;
  return fill(device, module, image->pieces[piece->second], image, [&](TargetCode& code) {
    return find_piece_code(module.wrapper, device.target, plan, piece->second, code);
  });
}

bool is_loaded(const Device& device, const Symbol& symbol) {
  const Image* image = image_at(symbol.module->images, device.index);
  if (image && image->code.plan.piece_of.count(symbol.name))
    image = image_at(image->pieces, image->code.plan.piece_of.at(symbol.name));
  return image && image->handle;
}

cudaError_t find_kernel(Device& device, const void* host, Kernel*& kernel) {
  if ((kernel = found_before(device, host))) return cudaSuccess;
  for (Symbol symbol : symbols_for(host)) {
    if (symbol.kind != Symbol::KERNEL) continue;
    cudaError_t status = load_kernel(device, host, symbol, kernel);
    if (status == cudaErrorInvalidDeviceFunction) continue;
    TRY(status);
    std::unique_lock lock(registry().mutex);
    registry().found_kernels.resize(device_count());
    registry().found_kernels[device.index][host] = kernel;
    return cudaSuccess;
  }
  return cudaErrorInvalidDeviceFunction;
}

cudaError_t unpack_arguments(const Kernel& kernel, void** extra, std::vector<void*>& pointers) {
  enum Key { END, BUFFER_POINTER, BUFFER_SIZE };
  char* buffer = nullptr;
  const size_t* size = nullptr;
  for (uintptr_t key; (key = reinterpret_cast<uintptr_t>(extra[0])) != END; extra += 2) {
    REQUIRE(key == BUFFER_POINTER || key == BUFFER_SIZE);
    if (key == BUFFER_POINTER) buffer = static_cast<char*>(extra[1]);
    if (key == BUFFER_SIZE) size = static_cast<size_t*>(extra[1]);
  }
  pointers.clear();
  for (Parameter parameter : kernel.parameters) {
    REQUIRE(buffer && size && parameter.offset + parameter.size <= *size);
    pointers.push_back(buffer + parameter.offset);
  }
  return cudaSuccess;
}

cudaError_t find_variable(const void* host, Variable& variable) {
  for (Symbol symbol : symbols_for(host)) {
    if (symbol.kind == Symbol::KERNEL) continue;
    if (symbol.kind == Symbol::MANAGED) {
      variable.size = symbol.size;
      return to_cuda(hip.hipHostGetDevicePointer(&variable.address, const_cast<void*>(host), 0));
    }
    std::lock_guard lock(symbol.module->mutex);
    Image* image;
    TRY(find_image(current_device(), *symbol.module, symbol.name, image));
    if (find_global(*image, symbol.name, variable)) return cudaSuccess;
  }
  return cudaErrorInvalidSymbol;
}

cudaError_t pin_managed_variables() {
  if (!has_unpinned_variables) return cudaSuccess;
  static std::mutex pinning;
  std::lock_guard one_at_a_time(pinning);
  std::unique_lock lock(registry().mutex);
  while (!registry().unpinned.empty()) {
    ManagedVariable variable = registry().unpinned.back();
    registry().unpinned.pop_back();
    lock.unlock();
    // An inline variable is registered by every module that uses it.
    if (!find_allocation(variable.storage))
      TRY(pin(Allocation::MANAGED_VARIABLE, variable.storage, variable.size, 0));
    lock.lock();
  }
  has_unpinned_variables = false;
  return cudaSuccess;
}

void unload_modules(Device& device) {
  std::vector<Module*> modules;
  {
    std::unique_lock lock(registry().mutex);
    forget_found_kernels();
    modules = registry().modules;
  }
  for (Module* module : modules) {
    std::lock_guard lock(module->mutex);
    module->images.erase(device.index);
  }
}

void** api::RegisterFatBinary(void* wrapper) {
  auto* module = new Module{wrapper};
  add_module(module);
  return reinterpret_cast<void**>(module);
}

// Nothing is loaded until it is used, so the end of the list calls for no work.
void api::RegisterFatBinaryEnd(void**) {}

void api::RegisterFunction(void** handle, const void* host, const char*, const char* name) {
  add_symbol(host, {Symbol::KERNEL, module_of(handle), name});
}

void api::RegisterVar(void** handle, const void* host, const char*, const char* name) {
  add_symbol(host, {Symbol::VARIABLE, module_of(handle), name});
}

void api::RegisterManagedVar(void** handle, void* host, const char* name, size_t size) {
  add_symbol(host, {Symbol::MANAGED, module_of(handle), name, size});
  std::unique_lock lock(registry().mutex);
  module_of(handle)->managed.push_back({host, name, size});
  registry().unpinned.push_back({host, name, size});
  has_unpinned_variables = true;
}

void api::UnregisterFatBinary(void** handle) {
  Module* module = module_of(handle);
  std::vector<void*> orphans;
  {
    std::unique_lock lock(registry().mutex);
    erase_where(registry().modules, [&](Module* other) { return other == module; });
    forget_found_kernels();
    for (const void* host : module->symbols) {
      std::vector<Symbol>& symbols = registry().symbols[host];
      erase_where(symbols, [&](const Symbol& symbol) { return symbol.module == module; });
      if (symbols.empty()) registry().symbols.erase(host);
    }
    for (const ManagedVariable& variable : module->managed) {
      if (registry().symbols.count(variable.storage)) continue;
      orphans.push_back(variable.storage);
      erase_where(registry().unpinned,
                  [&](const auto& other) { return other.storage == variable.storage; });
    }
  }
  // At exit HIP may be gone already, and the system takes everything back anyway.
  if (!is_running() && !module->images.empty()) return;
  for (const auto& [device, image] : module->images) {
    OnDevice scope(device);
    hip.hipDeviceSynchronize();
  }
  delete module;
  if (is_running())
    for (void* storage : orphans) release(Allocation::MANAGED_VARIABLE, storage);
}

}  // namespace kermes::runtime
