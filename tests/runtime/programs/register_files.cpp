// Registers each file as a fat binary, and prints the status of asking for the kernel `store`.
#include <fstream>
#include <iostream>
#include <sstream>

#include "exported_api.h"

int main(int count, char** paths) {
  for (int index = 1; index < count; ++index) {
    std::string binary = (std::ostringstream() << std::ifstream(paths[index]).rdbuf()).str();
    struct {
      unsigned magic, version;
      const char *data, *unused;
    } wrapper = {0x466243B1, 1, binary.data(), nullptr};
    char stub;
    void** handle = __cudaRegisterFatBinary(&wrapper);
    __cudaRegisterFunction(handle, &stub, "store", "store");
    __cudaRegisterFatBinaryEnd(handle);
    cudaFuncAttributes attributes;
    std::cout << cudaGetErrorName(cudaFuncGetAttributes(&attributes, &stub)) << std::endl;
    __cudaUnregisterFatBinary(handle);
  }
}
