#include <deque>
#include <set>

#include "driver.h"
#include "entry.h"
#include "modules.h"

CUctx_st::CUctx_st(int device, bool is_primary)
    : device(device), home(kermes::runtime::device_at(device)), is_primary(is_primary) {}

namespace kermes::runtime {
namespace {

constexpr unsigned API_VERSION = 3020;  // of every context since CUDA 3.2

struct Contexts {
  Contexts() {
    for (int device = 0; device < device_count(); ++device)
      known.insert(&all.emplace_back(device, true));
    for (Context& context : all) primaries.push_back(&context);
  }

  std::vector<Context*> primaries;

  // Held while a context ends, so that a new user waits and then starts it afresh.
  std::recursive_mutex lives;

  std::mutex mutex;  // for what follows
  std::deque<Context> all;
  std::set<const Context*> known;
  unsigned long long last_id = 0;
};

Contexts& contexts() {
  static auto& contexts = *new Contexts;
  return contexts;
}

// This thread's stack. It has no destructor, since programs call CUDA from their own.
struct Frame {
  Context* context;
  Frame* below;
};
thread_local Frame top{};
std::atomic<bool> initialised{false};

cudaError_t replace_top(Context* context) {
  if (context) TRY(hip.hipSetDevice(context->device));
  top.context = context;
  return cudaSuccess;
}

cudaError_t push(Context& context) {
  if (top.context) top.below = new Frame(top);
  return replace_top(&context);
}

cudaError_t pop() {
  Frame* below = top.below;
  top = below ? *below : Frame{};
  delete below;
  return replace_top(top.context);
}

// The caller holds the lock.
void retain(Context& context) {
  ++context.users;
  if (context.is_active) return;
  context.id = ++contexts().last_id;
  context.is_active = true;
}

void hold_for_runtime(Context& primary) {
  std::lock_guard lives(contexts().lives);
  std::lock_guard lock(contexts().mutex);
  if (!primary.is_held_by_runtime) retain(primary);
  primary.is_held_by_runtime = true;
}

bool has_other_contexts(const Context& context) {
  std::lock_guard lock(contexts().mutex);
  for (const Context& other : contexts().all)
    if (&other != &context && other.device == context.device && other.is_active) return true;
  return false;
}

// Gives back what a context owns, and with the device's last context, what they share.
cudaError_t end(Context& context) {
  std::lock_guard lives(contexts().lives);
  OnDevice scope(context.device);
  TRY(hip.hipDeviceSynchronize());
  Device& device = device_at(context.device);
  device.flush_output();
  std::vector<std::function<void()>> endings;
  {
    std::lock_guard lock(contexts().mutex);
    endings.swap(context.endings);
  }
  for (auto ending = endings.rbegin(); ending != endings.rend(); ++ending) (*ending)();
  cudaError_t status = reset_device(device, context, !has_other_contexts(context));
  std::lock_guard lock(contexts().mutex);
  if (context.is_held_by_runtime.exchange(false) && context.users) --context.users;
  context.is_active = false;
  return status;
}

cudaError_t release(Context& context) {
  std::lock_guard lives(contexts().lives);
  {
    std::lock_guard lock(contexts().mutex);
    if (!context.users) return to_cuda(CUDA_ERROR_INVALID_CONTEXT);
    if (--context.users) return cudaSuccess;
  }
  return end(context);
}

cudaError_t check_flags(unsigned flags) {
  unsigned schedule = flags & CU_CTX_SCHED_MASK;
  REQUIRE(!(flags & ~CU_CTX_FLAGS_MASK) && !(schedule & (schedule - 1)));
  if (flags & (CU_CTX_COREDUMP_ENABLE | CU_CTX_USER_COREDUMP_ENABLE))
    return refuse("a context with core dumps", "only NVIDIA's debugger reads them");
  return cudaSuccess;
}

cudaError_t set_flags(Context& context, unsigned flags) {
  TRY(check_flags(flags));
  OnDevice scope(context.device);
  context.flags = flags;
  return to_cuda(hip.hipSetDeviceFlags(*map_schedule(flags & CU_CTX_SCHED_MASK)));
}

// A null handle stands for the current context.
cudaError_t or_current(Context*& context) {
  if (!context) context = top.context;
  return check_context(context);
}

}  // namespace

Context& primary_context(int device) { return *contexts().primaries[device]; }

// ROCm's libraries, and the core for a scope, choose a device without choosing a context.
Context& current_context() {
  int device = current_device().index;
  return top.context && top.context->device == device ? *top.context : primary_context(device);
}

Device& entered_device() { return top.context->home; }

cudaError_t bind_context() {
  Context& context = current_context();
  top.context = &context;
  if (!context.is_primary) return context.is_active ? cudaSuccess : cudaErrorContextIsDestroyed;
  if (!context.is_held_by_runtime) hold_for_runtime(context);
  return cudaSuccess;
}

cudaError_t enter_context() {
  // Nearly every call finds that the three steps below have nothing to do.
  if (Context* context = top.context; context && takes_calls) {
    bool is_bound = (context->is_primary ? context->is_held_by_runtime : context->is_active) &&
                    (device_count() == 1 || &current_device() == &context->home);
    if (is_bound && !has_to_announce && !has_unpinned_variables)
      return context->home.channel.failure();
  }
  TRY(start());
  TRY(bind_context());
  return check_device_health();
}

cudaError_t check_initialised() {
  return is_running() || initialised ? start() : to_cuda(CUDA_ERROR_NOT_INITIALIZED);
}

cudaError_t check_current_context() {
  if (!top.context) return to_cuda(CUDA_ERROR_INVALID_CONTEXT);
  if (!top.context->is_active) return cudaErrorContextIsDestroyed;
  return top.context->device == current_device().index ? cudaSuccess : replace_top(top.context);
}

cudaError_t check_context(const Context* context) {
  std::lock_guard lock(contexts().mutex);
  if (!contexts().known.count(context)) return to_cuda(CUDA_ERROR_INVALID_CONTEXT);
  return context->is_active ? cudaSuccess : cudaErrorContextIsDestroyed;
}

void when_context_ends(Context& context, std::function<void()> ending) {
  std::lock_guard lock(contexts().mutex);
  context.endings.push_back(std::move(ending));
}

cudaError_t use_primary_context(int index) {
  TRY(check_device(index));
  TRY(replace_top(&primary_context(index)));
  return bind_context();
}

cudaError_t api::DeviceReset() { return end(primary_context(current_device().index)); }

cudaError_t driver::Init(unsigned flags) {
  REQUIRE(flags == 0);
  TRY(start());
  initialised = true;
  return cudaSuccess;
}

cudaError_t driver::DevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  REQUIRE(context);
  TRY(check_device(device));
  *context = &primary_context(device);
  std::lock_guard lives(contexts().lives);
  std::lock_guard lock(contexts().mutex);
  retain(**context);
  return cudaSuccess;
}

cudaError_t driver::DevicePrimaryCtxRelease(CUdevice device) {
  TRY(check_device(device));
  return release(primary_context(device));
}

cudaError_t driver::DevicePrimaryCtxReset(CUdevice device) {
  TRY(check_device(device));
  return end(primary_context(device));
}

cudaError_t driver::DevicePrimaryCtxSetFlags(CUdevice device, unsigned flags) {
  TRY(check_device(device));
  return set_flags(primary_context(device), flags);
}

cudaError_t driver::DevicePrimaryCtxGetState(CUdevice device, unsigned* flags, int* active) {
  REQUIRE(flags && active);
  TRY(check_device(device));
  *flags = primary_context(device).flags;
  *active = primary_context(device).is_active;
  return cudaSuccess;
}

cudaError_t driver::CtxCreate(CUcontext* context, unsigned flags, CUdevice device) {
  REQUIRE(context);
  TRY(check_device(device));
  TRY(check_flags(flags));
  {
    std::lock_guard lives(contexts().lives);
    std::lock_guard lock(contexts().mutex);
    *context = &contexts().all.emplace_back(device, false);
    contexts().known.insert(*context);
    retain(**context);
  }
  TRY(push(**context));
  return set_flags(**context, flags);
}

cudaError_t driver::CtxCreate_v3(CUcontext* context, CUexecAffinityParam* affinities, int count,
                                 unsigned flags, CUdevice device) {
  REQUIRE(count >= 0 && (affinities || !count));
  return count ? cudaErrorUnsupportedExecAffinity : CtxCreate(context, flags, device);
}

cudaError_t driver::CtxCreate_v4(CUcontext* context, CUctxCreateParams* params, unsigned flags,
                                 CUdevice device) {
  if (!params) return CtxCreate(context, flags, device);
  if (params->cigParams) return refuse("a context inside a graphics API", "kermes has no interop");
  return CtxCreate_v3(context, params->execAffinityParams, params->numExecAffinityParams, flags,
                      device);
}

cudaError_t driver::CtxDestroy(CUcontext context) {
  REQUIRE(context);
  TRY(check_context(context));
  if (context->is_primary) return to_cuda(CUDA_ERROR_INVALID_CONTEXT);
  TRY(end(*context));
  return top.context == context ? pop() : cudaSuccess;
}

cudaError_t driver::CtxAttach(CUcontext* context, unsigned flags) {
  REQUIRE(context && flags == 0);
  *context = top.context;
  std::lock_guard lock(contexts().mutex);
  retain(**context);
  return cudaSuccess;
}

cudaError_t driver::CtxDetach(CUcontext context) {
  if (context != top.context) return to_cuda(CUDA_ERROR_INVALID_CONTEXT);
  TRY(release(*context));
  return context->is_active ? cudaSuccess : pop();
}

cudaError_t driver::CtxPushCurrent(CUcontext context) {
  REQUIRE(context);
  // A primary context that has been reset can still be made current.
  if (cudaError_t status = check_context(context))
    if (status != cudaErrorContextIsDestroyed || !context->is_primary) return status;
  return push(*context);
}

cudaError_t driver::CtxPopCurrent(CUcontext* context) {
  if (context) *context = top.context;
  return top.context ? pop() : to_cuda(CUDA_ERROR_INVALID_CONTEXT);
}

cudaError_t driver::CtxSetCurrent(CUcontext context) {
  if (!context) return pop();
  if (context == top.context) return replace_top(context);
  TRY(CtxPushCurrent(context));
  if (Frame* replaced = top.below) {
    top.below = replaced->below;
    delete replaced;
  }
  return cudaSuccess;
}

cudaError_t driver::CtxGetCurrent(CUcontext* context) {
  REQUIRE(context);
  *context = top.context;
  return cudaSuccess;
}

cudaError_t driver::CtxGetDevice_v2(CUdevice* device, CUcontext context) {
  REQUIRE(device);
  TRY(or_current(context));
  *device = context->device;
  return cudaSuccess;
}

cudaError_t driver::CtxSynchronize_v2(CUcontext context) {
  TRY(or_current(context));
  OnDevice scope(context->device);
  return after_waiting(to_cuda(hip.hipDeviceSynchronize()));
}

cudaError_t driver::CtxGetFlags(unsigned* flags) {
  REQUIRE(flags);
  *flags = top.context->flags;
  return cudaSuccess;
}

cudaError_t driver::CtxSetFlags(unsigned flags) { return set_flags(*top.context, flags); }

cudaError_t driver::CtxGetId(CUcontext context, unsigned long long* id) {
  REQUIRE(id);
  TRY(or_current(context));
  *id = context->id;
  return cudaSuccess;
}

cudaError_t driver::CtxGetApiVersion(CUcontext context, unsigned* version) {
  REQUIRE(version);
  TRY(or_current(context));
  *version = API_VERSION;
  return cudaSuccess;
}

}  // namespace kermes::runtime
