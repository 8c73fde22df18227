// Looks for a GPU in a made-up file system.
#include "gpu_search.h"

int main(int, char** arguments) {
  using namespace kermes::runtime;
  printf("%s: %s\n", has_amd_gpu(arguments[1]) ? "yes" : "no", why_no_gpu(arguments[1]).c_str());
}
