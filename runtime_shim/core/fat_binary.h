// Reads the fat binaries of kermes/fatbin.py.
#pragma once

#include <string>
#include <string_view>
#include <unordered_map>

#include "common.h"
#include "kermes/fatbin_layout.h"

namespace kermes::runtime {

// One target's share of a fat binary. It is empty if the binary has no device code at all.
struct TargetCode {
  std::string_view code_object;
  std::unordered_map<std::string_view, fatbin::KernelRecord> kernels;
  std::string compiled;  // holds what the views show, if the compile service made it
};

// Finds or compiles the code for `target`, given what __cudaRegisterFatBinary was given.
// Any failure is explained on stderr.
cudaError_t find_code(const void* wrapper, const std::string& target, TargetCode& code);

}  // namespace kermes::runtime
