// HSA executables: the code objects that are loaded, and their symbols.
#pragma once

#include "code_object.h"

namespace gfxsim::hsa {

// The kernel with this descriptor, or null. Its code object stays loaded while this is held.
std::shared_ptr<const Symbol> kernel_at(uint64_t descriptor);

extern const hsa_ven_amd_loader_1_00_pfn_t LOADER_EXTENSION;

}  // namespace gfxsim::hsa
