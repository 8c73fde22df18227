// An executor that refuses every kernel.
#include "executor.h"

namespace gfxsim {

Image* open_image(std::string_view, std::string_view, uintptr_t) { return nullptr; }
void close_image(Image*) {}
void allow_range(const void*, size_t, const char*) {}
void forbid_range(const void*) {}

Outcome run(const Dispatch& dispatch) {
  return {0, "kermes: error: this build cannot run " + std::string(dispatch.kernel)};
}

}  // namespace gfxsim
