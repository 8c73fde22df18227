#include "image.h"

#include <cxxabi.h>

#include <cinttypes>
#include <cstdio>

#include "elf_file.h"

namespace gfxsim {
namespace {

// Small functions go together up to this size, as each stretch costs a request and a file.
constexpr uint64_t STRETCH_BYTES = 4 << 10;

struct Span {
  uint32_t start, end;
};

}  // namespace

Image::Image(std::string_view target_name, const Elf& elf, uintptr_t base)
    : target(target_name), base(base) {
  for (const Elf64_Shdr& section : elf.sections) {
    std::string_view name = elf.name_of(section);
    if (name == ".debug_line") file_with_lines = elf.whole();
    if (name == ".kermes.atomics") {
      is_from_kermes = true;
      for (auto [start, end] : elf.entries<Span>(section))
        if (start < end) atomics_[base + start] = base + end;
    }
    if (section.sh_type != SHT_SYMTAB && section.sh_type != SHT_DYNSYM) continue;
    for (const Elf::NamedSymbol& symbol : elf.symbols(section))
      if (ELF64_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_shndx != SHN_UNDEF)
        functions_.emplace(base + symbol.st_value, symbol.name);
  }
  for (const Elf64_Phdr& segment : elf.segments)
    if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X))
      cut(base + segment.p_vaddr, base + segment.p_vaddr + segment.p_filesz);
}

Image::~Image() {
  for (auto& [start, piece] : pieces_)
    for (auto& stretch : piece.decoded) delete stretch.load();
}

void Image::cut(uint64_t start, uint64_t end) {
  uint64_t function = start;
  for (auto next = functions_.upper_bound(start); function != end;) {
    uint64_t following = next != functions_.end() && next->first < end ? next++->first : end;
    if (following - start > STRETCH_BYTES) start = function;
    pieces_[start].size = following - start;
    function = following;
  }
}

const Stretch* Image::stretch_at(uint64_t address, uint32_t wave_size) {
  auto after = pieces_.upper_bound(address);
  if (after == pieces_.begin()) return nullptr;
  auto& [start, piece] = *std::prev(after);
  if (address - start >= piece.size) return nullptr;
  auto& decoded = piece.decoded[wave_size == 64];
  if (!decoded) {
    std::lock_guard lock(decoding_);
    std::string_view code(reinterpret_cast<const char*>(start), piece.size);
    if (!decoded) decoded = new Stretch(target, wave_size, start, code);
  }
  return decoded;
}

bool Image::is_atomic(uint64_t address) const {
  auto after = atomics_.upper_bound(address);
  return after != atomics_.begin() && address < std::prev(after)->second;
}

std::string Image::describe(uint64_t address) const {
  auto after = functions_.upper_bound(address);
  if (after == functions_.begin()) return hex(address);
  const auto& [start, name] = *std::prev(after);
  return demangled(name) + "+" + hex(address - start);
}

std::string demangled(const std::string& symbol) {
  if (symbol.compare(0, 2, "_Z") != 0) return symbol;  // or "f" would be read as a type
  std::unique_ptr<char, decltype(&free)> text(
      abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), free);
  return text ? text.get() : symbol;
}

std::string hex(uint64_t value) {
  char text[24];
  snprintf(text, sizeof text, "0x%" PRIx64, value);
  return text;
}

Image* open_image(std::string_view target, const Elf& elf, uintptr_t base) {
  return new Image(target, elf, base);
}

void close_image(Image* image) { delete image; }

}  // namespace gfxsim
