// An AMDGPU ELF file, loaded into a GPU's memory.
#pragma once

#include <map>
#include <memory>

#include "agents.h"

namespace gfxsim::hsa {

class CodeObject;

// A kernel's descriptor, whose name ends in ".kd", or a variable.
struct Symbol {
  const CodeObject* object;
  std::string name;
  char* address;
  uint64_t size;
  bool is_kernel;
  bool is_constant;

  std::string kernel_name() const { return name.substr(0, name.size() - 3); }
};

// The addresses of variables that a code object uses and does not define.
using Externals = std::map<std::string, void*, std::less<>>;

class CodeObject {
 public:
  // Throws the hsa_status_t that says why the file cannot be loaded.
  CodeObject(const Agent& gpu, std::string_view file, const Externals& externals);

  const Agent& gpu() const { return gpu_; }
  Image* image() const { return image_.get(); }
  const std::map<std::string, Symbol>& symbols() const { return symbols_; }
  bool contains(const void* address) const { return address >= base() && address < base() + size_; }

 private:
  char* base() const { return static_cast<char*>(memory_.get()); }
  char* place(uint64_t address, uint64_t size) const;
  void load_segments(const Elf& elf);
  void relocate(const Elf& elf, const Externals& externals);
  void collect_symbols(const Elf& elf);
  void bound_variables(const Elf& elf);

  const Agent& gpu_;
  size_t size_ = 0;
  std::unique_ptr<void, bool (*)(void*)> memory_;
  std::unique_ptr<Image, void (*)(Image*)> image_;
  std::map<std::string, Symbol> symbols_;
};

}  // namespace gfxsim::hsa
