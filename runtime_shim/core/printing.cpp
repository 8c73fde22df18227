// Turns the records that kernels send into text.
#include <cstdio>
#include <cstring>
#include <string>

#include "channel.h"

namespace kermes::runtime {
namespace {

using messages::Conversion;

// Past the end of a record, which a stray store may have damaged, this gives zeros.
class Reader {
 public:
  Reader(const uint64_t* words, size_t count) : at_(words), end_(words + count) {}

  uint64_t word() { return at_ < end_ ? *at_++ : 0; }

  std::string text() {
    if (at_ >= end_) return "";
    auto* start = reinterpret_cast<const char*>(at_);
    size_t length = strnlen(start, (end_ - at_) * sizeof *at_);
    at_ += length / sizeof *at_ + 1;
    return {start, length};
  }

 private:
  const uint64_t *at_, *end_;
};

// The conversion without its modifiers and letter, and with a number for each `*`.
std::string layout_of(const Conversion& conversion, Reader& reader) {
  std::string layout;
  for (const char* at = conversion.start; at != conversion.modifiers; ++at) {
    if (*at != '*') {
      layout += *at;
    } else if (int number = reader.word(); number < 0 && at[-1] == '.') {
      layout.pop_back();  // a negative precision counts as none
    } else {
      layout += std::to_string(number);
    }
  }
  return layout;
}

void print_conversion(const Conversion& conversion, Reader& reader) {
  char letter = conversion.end[-1];
  if (conversion.argument == Conversion::NONE) {
    const char* from = letter == '%' ? conversion.end - 1 : conversion.start;
    fwrite(from, 1, conversion.end - from, stdout);
    return;
  }
  std::string format = layout_of(conversion, reader);
  if (conversion.argument == Conversion::LONG) format += "ll";
  if (conversion.argument == Conversion::INT && letter != 'c')
    format.append(conversion.modifiers, conversion.end - 1);
  format += letter;

  if (conversion.argument == Conversion::TEXT) {
    printf(format.c_str(), reader.text().c_str());
    return;
  }
  uint64_t word = reader.word();
  double real;
  memcpy(&real, &word, sizeof real);
  if (conversion.argument == Conversion::INT) printf(format.c_str(), int(word));
  if (conversion.argument == Conversion::LONG) printf(format.c_str(), static_cast<long long>(word));
  if (conversion.argument == Conversion::DOUBLE) printf(format.c_str(), real);
  if (conversion.argument == Conversion::POINTER)
    printf(format.c_str(), reinterpret_cast<void*>(word));
}

void print_formatted(Reader reader) {
  std::string format = reader.text();
  const char* plain = format.c_str();
  messages::Scanner scanner(plain);
  flockfile(stdout);
  for (Conversion conversion; scanner.next(conversion); plain = conversion.end) {
    fwrite(plain, 1, conversion.start - plain, stdout);
    print_conversion(conversion, reader);
  }
  fputs(plain, stdout);
  funlockfile(stdout);
}

void print_assertion(Reader reader) {
  std::string file = reader.text();
  unsigned line = reader.word();
  std::string function = reader.text();
  unsigned place[6];
  for (unsigned& index : place) index = reader.word();
  fflush(stdout);
  fprintf(stderr, "%s:%u: %s: block: [%u,%u,%u], thread: [%u,%u,%u] Assertion `%s` failed.\n",
          file.c_str(), line, function.c_str(), place[0], place[1], place[2], place[3], place[4],
          place[5], reader.text().c_str());
}

}  // namespace

void print_record(messages::Kind kind, const uint64_t* words, size_t count) {
  if (kind == messages::PRINTED) print_formatted({words, count});
  if (kind == messages::ASSERTION) print_assertion({words, count});
}

}  // namespace kermes::runtime
