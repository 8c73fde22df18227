// Reads an AMDGPU ELF file that may be malformed: every access is checked.
// The format is that of https://llvm.org/docs/AMDGPUUsage.html#elf-code-object.
#pragma once

#include <elf.h>
#include <hsa/hsa.h>

#include <cstdint>
#include <cstring>
#include <string_view>
#include <vector>

namespace gfxsim {

inline void require(bool holds, hsa_status_t otherwise = HSA_STATUS_ERROR_INVALID_CODE_OBJECT) {
  if (!holds) throw otherwise;
}

inline bool fits(uint64_t offset, uint64_t size, uint64_t limit) {
  return offset <= limit && size <= limit - offset;
}

class Elf {
 public:
  struct NamedSymbol : Elf64_Sym {
    std::string_view name;
  };

  explicit Elf(std::string_view file) : file_(file), header(table<Elf64_Ehdr>(0, 1)[0]) {
    const unsigned char* ident = header.e_ident;
    require(memcmp(ident, ELFMAG, SELFMAG) == 0 && ident[EI_CLASS] == ELFCLASS64);
    require(ident[EI_DATA] == ELFDATA2LSB && ident[EI_OSABI] == OSABI_HSA);
    require(ident[EI_ABIVERSION] >= ABI_OF_VERSION_4 && ident[EI_ABIVERSION] <= ABI_OF_VERSION_6);
    require(header.e_type == ET_DYN && header.e_machine == MACHINE_AMDGPU);
    require(header.e_phentsize == sizeof(Elf64_Phdr) && header.e_shentsize == sizeof(Elf64_Shdr));
    segments = table<Elf64_Phdr>(header.e_phoff, header.e_phnum);
    sections = table<Elf64_Shdr>(header.e_shoff, header.e_shnum);
  }

  std::string_view whole() const { return file_; }

  std::string_view bytes(uint64_t offset, uint64_t size) const {
    require(fits(offset, size, file_.size()));
    return file_.substr(offset, size);
  }

  const Elf64_Shdr& section(size_t index) const {
    require(index < sections.size());
    return sections[index];
  }

  // Empty if it cannot be read, as loading needs no names.
  std::string_view name_of(const Elf64_Shdr& section) const {
    if (header.e_shstrndx >= sections.size()) return {};
    uint64_t start = sections[header.e_shstrndx].sh_offset + section.sh_name;
    if (start >= file_.size()) return {};
    return file_.substr(start, file_.find('\0', start) - start);
  }

  template <class Entry>
  std::vector<Entry> entries(const Elf64_Shdr& section) const {
    return table<Entry>(section.sh_offset, section.sh_size / sizeof(Entry));
  }

  std::vector<NamedSymbol> symbols(const Elf64_Shdr& symbol_table) const {
    const Elf64_Shdr& strings = section(symbol_table.sh_link);
    std::string_view names = bytes(strings.sh_offset, strings.sh_size);
    std::vector<NamedSymbol> named;
    for (const Elf64_Sym& symbol : entries<Elf64_Sym>(symbol_table)) {
      size_t end = names.find('\0', symbol.st_name);
      require(end != names.npos);
      named.push_back({symbol, names.substr(symbol.st_name, end - symbol.st_name)});
    }
    return named;
  }

 private:
  static constexpr uint16_t MACHINE_AMDGPU = 224;
  static constexpr uint8_t OSABI_HSA = 64, ABI_OF_VERSION_4 = 2, ABI_OF_VERSION_6 = 4;

  // Copies, because the file need not be aligned.
  template <class Entry>
  std::vector<Entry> table(uint64_t offset, uint64_t count) const {
    std::string_view raw = bytes(offset, count * sizeof(Entry));
    std::vector<Entry> result(count);
    raw.copy(reinterpret_cast<char*>(result.data()), raw.size());
    return result;
  }

  std::string_view file_;

 public:
  const Elf64_Ehdr header;
  std::vector<Elf64_Phdr> segments;
  std::vector<Elf64_Shdr> sections;
};

}  // namespace gfxsim
