#include "launch.h"

#include <algorithm>
#include <chrono>
#include <cstring>
#include <cwchar>
#include <stdexcept>

#include "checks.h"
#include "image.h"
#include "ranges.h"
#include "waits.h"

namespace gfxsim {
namespace {

// See "Kernel Descriptor" in LLVM's AMDGPUUsage.
struct Descriptor {
  uint32_t lds_size, scratch_size, kernarg_size, reserved0;
  int64_t entry_offset;
  uint32_t reserved1[5], rsrc3, rsrc1, rsrc2;
  uint16_t properties, preload;
  uint32_t reserved2;
};
static_assert(sizeof(Descriptor) == 64);

enum Property {
  SCRATCH_BUFFER = 1 << 0,
  DISPATCH_POINTER = 1 << 1,
  QUEUE_POINTER = 1 << 2,
  KERNARG_POINTER = 1 << 3,
  DISPATCH_ID = 1 << 4,
  FLAT_SCRATCH_INIT = 1 << 5,
  SCRATCH_SIZE = 1 << 6,
  WAVE32 = 1 << 10,
  DYNAMIC_STACK = 1 << 11,
};

// Firmware that preloads arguments skips the code that would otherwise load them.
constexpr uint64_t PRELOAD_PROLOGUE = 256;
constexpr uint32_t MOST_THREADS = 1024;
constexpr uint32_t DX10_CLAMP = 1 << 8;  // in MODE
constexpr uint64_t SWIZZLED = uint64_t{1} << 63;
// A stack may be huge and stay mostly untouched. Its declared frame is poisoned up to the first of
// these sizes, and the second is added for calls whose depth is unknown.
constexpr uint32_t POISONED_FRAME = 4096, POISONED_CALLS = 512;

uint32_t bits(uint32_t word, int first, int width) { return word >> first & ((1u << width) - 1); }
uint32_t divide_up(uint64_t total, uint32_t part) { return (total + part - 1) / part; }

// The C library's fill uses the widest stores that the CPU has.
void poison(void* start, size_t bytes) {
  static_assert(sizeof(wchar_t) == sizeof(uint32_t));
  wmemset(static_cast<wchar_t*>(start), POISON, divide_up(bytes, sizeof(wchar_t)));
}

const TargetFacts* facts_of(const std::string& target) {
  for (const auto& facts : TARGET_FACTS)
    if (facts.name == target) return &facts;
  throw std::runtime_error("the software GPU does not run code for " + target);
}

std::vector<uint32_t> user_sgprs(const Dispatch& dispatch, const Descriptor& kernel,
                                 uint32_t scratch_size, uint32_t wave_size,
                                 const TargetFacts& facts) {
  if (!facts.scratch_descriptor && (kernel.properties & (SCRATCH_BUFFER | FLAT_SCRATCH_INIT)))
    throw std::runtime_error("it sets up scratch memory in a way that this target does not have");
  std::vector<uint32_t> words;
  auto add = [&](Property property, uint64_t value) {
    if (!(kernel.properties & property)) return;
    words.push_back(value);
    if (property != SCRATCH_SIZE) words.push_back(value >> 32);
  };
  auto arguments = reinterpret_cast<uint64_t>(dispatch.packet->kernarg_address);
  // Each wave's scratch memory has addresses of its own, from 0.
  add(SCRATCH_BUFFER, SWIZZLED);
  add(SCRATCH_BUFFER, SCRATCH_FLAGS << 32 | uint64_t{scratch_size} * wave_size);
  add(DISPATCH_POINTER, reinterpret_cast<uint64_t>(dispatch.packet));
  add(QUEUE_POINTER, reinterpret_cast<uint64_t>(dispatch.queue));
  add(KERNARG_POINTER, arguments);
  add(DISPATCH_ID, dispatch.id);
  add(FLAT_SCRATCH_INIT, 0);
  add(SCRATCH_SIZE, scratch_size);
  if (uint32_t count = bits(kernel.preload, 0, 7)) {
    uint64_t start = arguments + 4 * bits(kernel.preload, 7, 9);
    auto range = nearest_range(start);
    if (!range || !range->holds(start, 4 * count))
      throw std::runtime_error("its arguments are not in memory that the GPU can read");
    auto* first = reinterpret_cast<const uint32_t*>(start);
    words.insert(words.end(), first, first + count);
  }
  words.resize(bits(kernel.rsrc2, 1, 5));
  return words;
}

// Two bits of MODE say how to round, and two whether to keep subnormal sources and results.
uint32_t mxcsr_for(uint32_t rounding, uint32_t subnormals) {
  constexpr uint32_t NO_TRAPS = 0x1F80, SOURCES_ARE_ZERO = 1 << 6, FLUSH_TO_ZERO = 1 << 15;
  constexpr uint32_t ROUNDING[] = {0, 2, 1, 3};  // x86 has "down" before "up"
  return NO_TRAPS | ROUNDING[rounding] << 13 | (subnormals & 1 ? 0 : SOURCES_ARE_ZERO) |
         (subnormals & 2 ? 0 : FLUSH_TO_ZERO);
}

uint64_t clock_ticks(uint64_t mhz) {
  uint64_t now =
      std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
  return now / 1000 * mhz + now % 1000 * mhz / 1000;
}

}  // namespace

void apply_mode(Wave& wave) {
  uint32_t wide_subnormals = bits(wave.mode, 6, 2);
  wave.mxcsr_f32 = mxcsr_for(bits(wave.mode, 0, 2), bits(wave.mode, 4, 2));
  wave.mxcsr_f64 = mxcsr_for(bits(wave.mode, 2, 2), wide_subnormals);
  wave.f16_input_mask = wide_subnormals & 1 ? 0xFFFF : 0x8000;
  wave.f16_output_mask = wide_subnormals & 2 ? 0xFFFF : 0x8000;
}

Launch::Launch(const Dispatch& dispatch)
    : dispatch(dispatch), facts_(facts_of(dispatch.image->target)) {
  const auto& packet = *dispatch.packet;
  Descriptor kernel;
  memcpy(&kernel, reinterpret_cast<const void*>(packet.kernel_object), sizeof kernel);
  entry = packet.kernel_object + kernel.entry_offset + (kernel.preload ? PRELOAD_PROLOGUE : 0);
  wave_size = kernel.properties & WAVE32 ? 32 : 64;
  dynamic_stack = kernel.properties & DYNAMIC_STACK;
  lds_size = packet.group_segment_size;
  scratch_size = std::max(packet.private_segment_size, kernel.scratch_size);
  checks_waits_ = checks().waits;
  registers = Registers(*facts_, wave_size, kernel.rsrc1, kernel.rsrc3);
  poisoned_stack_ = std::min(
      scratch_size, std::min(kernel.scratch_size, POISONED_FRAME) + dynamic_stack * POISONED_CALLS);
  resources_ = kernel.rsrc2;
  mode_ = bits(kernel.rsrc1, 12, 8);
  if (facts_->has_ieee_mode)
    mode_ |= bits(kernel.rsrc1, 21, 1) << 8 | bits(kernel.rsrc1, 23, 1) << 9;
  user_sgprs_ = user_sgprs(dispatch, kernel, scratch_size, wave_size, *facts_);

  grid_ = {packet.grid_size_x, packet.grid_size_y, packet.grid_size_z};
  group_size_ = {packet.workgroup_size_x, packet.workgroup_size_y, packet.workgroup_size_z};
  uint64_t threads = uint64_t{group_size_[0]} * group_size_[1] * group_size_[2];
  if (threads == 0 || threads > MOST_THREADS)
    throw std::runtime_error("a block cannot have " + std::to_string(threads) + " threads");
  for (int axis = 0; axis < 3; ++axis) groups[axis] = divide_up(grid_[axis], group_size_[axis]);
  group_count = uint64_t{groups[0]} * groups[1] * groups[2];
  waves_per_group = divide_up(threads, wave_size);
  bool wgp_mode = bits(kernel.rsrc1, 29, 1);
  most_resident_groups = count_resident_groups(
      *facts_, {registers, wave_size, waves_per_group, lds_size, scratch_size, wgp_mode});
  thread_ids_.resize(waves_per_group * wave_size);
  pack_thread_ids(group_size_, 0, threads, thread_ids_.data());
}

Triple Launch::size_of_group(const Triple& group) const {
  Triple size;
  for (int axis = 0; axis < 3; ++axis)
    size[axis] = std::min(group_size_[axis], grid_[axis] - group[axis] * group_size_[axis]);
  return size;
}

void Launch::pack_thread_ids(const Triple& size, uint32_t first, uint32_t count,
                             uint32_t* ids) const {
  uint32_t wanted = (1u << 10 * (1 + std::min(bits(resources_, 11, 2), 2u))) - 1;
  for (uint32_t thread = 0; thread < count; ++thread) {
    auto [x, y, z] = position_in(size, first + thread);
    ids[thread] = (x | y << 10 | z << 20) & wanted;
  }
}

void Launch::set_thread_ids(Wave& wave, const Triple& size, uint32_t first) const {
  for (uint32_t lane = 0; lane < wave_size; lane += LANES) {
    if (size == group_size_)
      memcpy(&wave.vgpr(0, lane), &thread_ids_[first + lane], LANES * sizeof(uint32_t));
    else
      pack_thread_ids(size, first + lane, LANES, &wave.vgpr(0, lane));
  }
  if (facts_->packs_thread_ids) return;
  for (int axis = std::min(bits(resources_, 11, 2), 2u); axis >= 0; --axis)
    for (uint32_t lane = 0; lane < wave_size; ++lane)
      wave.vgpr(axis, lane) = bits(wave.vgpr(0, lane), 10 * axis, 10);
}

void Launch::poison_registers(Wave& wave) const {
  poison(wave.sgpr, FIRST_TTMP * sizeof(uint32_t));
  wave.vcc = POISON << 32 | POISON;
  wave.m0 = POISON;
  constexpr size_t ROW = LANES * sizeof(uint32_t);
  for (uint32_t lane = 0; lane < wave_size; lane += LANES) {
    poison(&wave.vgpr(1, lane), (registers.vector - 1) * ROW);
    if (registers.accumulation) poison(&wave.vgpr(FIRST_AGPR, lane), registers.accumulation * ROW);
  }
}

void Launch::poison_memory(const Wave& wave, uint32_t number) const {
  if (number == 0 && lds_size) poison(reinterpret_cast<void*>(wave.lds), lds_size);
  if (!poisoned_stack_ || wave.status == Wave::Status::ENDED) return;
  for (int lane = 0; lane < __builtin_popcountll(wave.exec); ++lane)
    poison(reinterpret_cast<void*>(wave.scratch + lane * wave.scratch_stride), poisoned_stack_);
}

void Launch::start_wave(Wave& wave, uint64_t group_index, const Triple& group,
                        uint32_t number) const {
  Triple size = size_of_group(group);
  uint32_t threads = size[0] * size[1] * size[2], first = number * wave_size;
  if (first >= threads) {
    wave.status = Wave::Status::ENDED;
    return;
  }
  wave.status = Wave::Status::READY;
  wave.all_lanes = ~uint64_t{0} >> (64 - wave_size);
  wave.exec = ~uint64_t{0} >> (64 - std::min(wave_size, threads - first));
  poison_registers(wave);
  set_thread_ids(wave, size, first);
  if (checks_waits_) start_counting(wave, *this);

  uint32_t* next = std::copy(user_sgprs_.begin(), user_sgprs_.end(), wave.sgpr);
  if (facts_->group_ids_in_ttmp) {
    uint32_t* ttmp = wave.sgpr + FIRST_TTMP;
    ttmp[7] = bits(group[1], 0, 16) | (bits(resources_, 9, 1) ? group[2] << 16 : 0);
    ttmp[8] = number << 25;
    ttmp[9] = group[0];
  } else {
    for (int axis = 0; axis < 3; ++axis)
      if (bits(resources_, 7 + axis, 1)) *next++ = group[axis];
  }
  if (bits(resources_, 10, 1)) *next++ = (number == 0) << 31 | divide_up(threads, wave_size);
  if (facts_->scratch_descriptor && bits(resources_, 0, 1)) *next = 0;  // the wave's scratch offset

  uint32_t units = std::min(facts_->compute_units, 1u << facts_->unit_bits);
  wave.hardware_id = uint32_t(group_index) % units << facts_->first_unit_bit;
  wave.mode = mode_;
  wave.implied_mode = facts_->has_ieee_mode ? 0 : DX10_CLAMP;
  apply_mode(wave);
  wave.one = 1;
  // CUDA forbids it, but code that was written for AMD's chips may rely on what they do.
  wave.may_leave_lds = !dispatch.image->is_from_kermes;
  wave.lds_size = lds_size;
  wave.scratch_size = scratch_size;
  wave.ranges = reinterpret_cast<uint64_t>(range_table(dispatch.gpu));
  wave.resolve = reinterpret_cast<uint64_t>(&resolve);
  wave.clock = reinterpret_cast<uint64_t>(&clock_ticks);
}

}  // namespace gfxsim
