#include "code_object.h"

#include <algorithm>
#include <mutex>
#include <set>
#include <vector>

#include "../native/elf_file.h"
#include "memory.h"

namespace gfxsim::hsa {
namespace {

constexpr uint32_t MACH_MASK = 0xff, XNACK_MASK = 0x300, XNACK_ON = 0x300;
constexpr uint32_t SRAMECC_MASK = 0xc00, SRAMECC_OFF = 0x800;
constexpr uint64_t DESCRIPTOR_SIZE = 64, WIDEST_LOAD = 64;
constexpr char MODULE[] = "a module's code and variables";
// llvm2gfx/debugging.py puts one after each variable.
constexpr std::string_view GAP_NAME = "kermes.gap";

enum Relocation { NONE = 0, ABS32_LO = 1, ABS32_HI = 2, ABS64 = 3, ABS32 = 6, RELATIVE64 = 13 };

bool ends_with(std::string_view text, std::string_view end) {
  return text.size() >= end.size() && text.substr(text.size() - end.size()) == end;
}

// Constants that hold addresses are in a writable section too.
bool is_relro(const std::vector<Elf64_Phdr>& segments, uint64_t address) {
  return std::any_of(segments.begin(), segments.end(), [&](const Elf64_Phdr& segment) {
    return segment.p_type == PT_GNU_RELRO && address - segment.p_vaddr < segment.p_memsz;
  });
}

// A report may use the text after the module is gone.
const char* description_of(std::string_view variable) {
  static std::mutex mutex;
  static auto& known = *new std::set<std::string>;
  std::lock_guard guard(mutex);
  return known.insert("the variable " + demangled(std::string(variable))).first->c_str();
}

}  // namespace

CodeObject::CodeObject(const Agent& gpu, std::string_view file, const Externals& externals)
    : gpu_(gpu), memory_(nullptr, release), image_(nullptr, close_image) {
  Elf elf(file);
  uint32_t flags = elf.header.e_flags, machine = flags & MACH_MASK;
  bool runs_here = machine == gpu.target->elf_machine || machine == gpu.target->generic_machine;
  // Where a chip has these modes, ours has xnack off and sramecc on.
  require(runs_here && (flags & XNACK_MASK) != XNACK_ON && (flags & SRAMECC_MASK) != SRAMECC_OFF,
          HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS);
  load_segments(elf);
  relocate(elf, externals);
  collect_symbols(elf);
  bound_variables(elf);
  image_.reset(open_image(gpu.target->name, elf, reinterpret_cast<uintptr_t>(base())));
}

char* CodeObject::place(uint64_t address, uint64_t size) const {
  require(fits(address, size, size_));
  return base() + address;
}

void CodeObject::load_segments(const Elf& elf) {
  for (const Elf64_Phdr& segment : elf.segments) {
    if (segment.p_type != PT_LOAD) continue;
    require(segment.p_filesz <= segment.p_memsz);
    require(fits(segment.p_vaddr, segment.p_memsz, PTRDIFF_MAX));
    size_ = std::max(size_, segment.p_vaddr + segment.p_memsz);
  }
  require(size_ > 0);
  // Compilers widen a load from a small variable when its alignment makes that safe.
  size_ += WIDEST_LOAD;
  memory_.reset(allocate(gpu_.pools.front(), size_, MODULE));
  require(memory_ != nullptr, HSA_STATUS_ERROR_OUT_OF_RESOURCES);
  for (const Elf64_Phdr& segment : elf.segments)
    if (segment.p_type == PT_LOAD)
      elf.bytes(segment.p_offset, segment.p_filesz)
          .copy(base() + segment.p_vaddr, segment.p_filesz);
}

void CodeObject::relocate(const Elf& elf, const Externals& externals) {
  const auto origin = reinterpret_cast<uint64_t>(base());
  auto address_of = [&](const Elf::NamedSymbol& symbol) -> uint64_t {
    if (symbol.st_shndx == SHN_ABS) return symbol.st_value;
    if (symbol.st_shndx != SHN_UNDEF) return origin + symbol.st_value;
    auto external = externals.find(symbol.name);
    if (external != externals.end()) return reinterpret_cast<uint64_t>(external->second);
    require(symbol.name.empty(), HSA_STATUS_ERROR_VARIABLE_UNDEFINED);
    return 0;
  };

  for (const Elf64_Shdr& section : elf.sections) {
    if (section.sh_type != SHT_RELA || !(section.sh_flags & SHF_ALLOC)) continue;
    auto symbols = elf.symbols(elf.section(section.sh_link));
    for (const Elf64_Rela& entry : elf.entries<Elf64_Rela>(section)) {
      require(ELF64_R_SYM(entry.r_info) < symbols.size());
      uint64_t value = address_of(symbols[ELF64_R_SYM(entry.r_info)]) + entry.r_addend;
      auto write = [&](auto word) {
        memcpy(place(entry.r_offset, sizeof word), &word, sizeof word);
      };
      switch (ELF64_R_TYPE(entry.r_info)) {
        case NONE:
          break;
        case ABS32:
        case ABS32_LO:
          write(static_cast<uint32_t>(value));
          break;
        case ABS32_HI:
          write(static_cast<uint32_t>(value >> 32));
          break;
        case ABS64:
          write(value);
          break;
        case RELATIVE64:
          write(origin + entry.r_addend);
          break;
        default:
          require(false);
      }
    }
  }
}

// Constants such as strings have no symbols, so what lies between variables is open to kernels,
// unless it is a gap or in a section of writable variables. A stripped file stays open as a whole.
void CodeObject::bound_variables(const Elf& elf) {
  std::vector<Elf::NamedSymbol> variables;
  for (const Elf64_Shdr& section : elf.sections)
    if (section.sh_type == SHT_SYMTAB)
      for (const Elf::NamedSymbol& symbol : elf.symbols(section))
        if (ELF64_ST_TYPE(symbol.st_info) == STT_OBJECT && symbol.st_size &&
            symbol.st_shndx != SHN_UNDEF && symbol.st_shndx < elf.sections.size() &&
            fits(symbol.st_value, symbol.st_size, size_) && !ends_with(symbol.name, ".kd"))
          variables.push_back(symbol);
  std::sort(variables.begin(), variables.end(),
            [](auto& one, auto& other) { return one.st_value < other.st_value; });

  std::vector<Region> parts;
  uint64_t end = 0;
  const Elf::NamedSymbol* last = nullptr;
  auto is_data = [&](const Elf::NamedSymbol* symbol) {
    return symbol && elf.section(symbol->st_shndx).sh_flags & SHF_WRITE &&
           !is_relro(elf.segments, symbol->st_value);
  };
  for (const Elf::NamedSymbol& variable : variables) {
    if (last && variable.st_value == last->st_value && variable.st_size == last->st_size) continue;
    if (variable.st_value < end) return;  // overlapping symbols say nothing of bounds
    bool is_padding = is_data(last) && last->st_shndx == variable.st_shndx;
    if (variable.st_value > end && !is_padding)
      parts.push_back({base() + end, variable.st_value - end, MODULE});
    if (variable.name.substr(0, GAP_NAME.size()) != GAP_NAME) {
      parts.push_back(
          {base() + variable.st_value, variable.st_size, description_of(variable.name)});
      parts.back().is_variable = true;
    }
    last = &variable;
    end = variable.st_value + variable.st_size;
  }
  bool ends_module = is_data(last) && end + WIDEST_LOAD == size_;
  if (end < size_ && !ends_module) parts.push_back({base() + end, size_ - end, MODULE});
  if (!parts.empty()) divide(base(), std::move(parts));
}

// The host can look up only what is exported, as on a real GPU.
void CodeObject::collect_symbols(const Elf& elf) {
  for (const Elf64_Shdr& section : elf.sections) {
    if (section.sh_type != SHT_DYNSYM) continue;
    for (const Elf::NamedSymbol& symbol : elf.symbols(section)) {
      bool defined = symbol.st_shndx != SHN_UNDEF && symbol.st_shndx != SHN_ABS;
      if (!defined || ELF64_ST_TYPE(symbol.st_info) != STT_OBJECT) continue;
      std::string name(symbol.name);
      bool is_kernel = ends_with(name, ".kd");
      require(!is_kernel || symbol.st_size == DESCRIPTOR_SIZE);
      bool is_constant = !is_kernel && !(elf.section(symbol.st_shndx).sh_flags & SHF_WRITE);
      char* address = place(symbol.st_value, symbol.st_size);
      symbols_[name] = {this, name, address, symbol.st_size, is_kernel, is_constant};
    }
  }
}

}  // namespace gfxsim::hsa
