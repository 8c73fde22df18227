// How kernels send printf's output and their failures to the host. Both sides include this.
//
// Records go into a ring in pinned memory, by plain stores. Only the counter that hands out places
// in the ring needs atomics, and it lives in device memory, so PCIe atomics are never needed.
// Stored programs hold the device's side, so a released layout keeps its meaning.
#pragma once

#include <stdint.h>

namespace kermes::messages {

enum Failure : uint32_t { NO_FAILURE, FAILED_ASSERTION, TRAPPED };

// In pinned memory. A position counts words since the start, and never wraps.
struct Mailbox {
  // The host writes these.
  uint64_t* ring;
  uint64_t capacity;  // in words; a power of two
  uint64_t consumed;  // the position of the first record that has not been printed
  // Kernels write these.
  uint64_t latest;  // the end of a recent record
  uint32_t overflowed;
  uint32_t failure;
};

// The global `__kermes_runtime`, which the host fills in before a module's first launch.
struct Connection {
  uint64_t* next_position;
  Mailbox* mailbox;
};

// A record is its seal, a word of `length << KIND_BITS | kind`, and its contents. The seal is
// stored last. Text is packed into words, and ends with the word that holds its NUL.
enum Kind : uint64_t {
  PRINTED,    // the format, then a word or a text for each argument
  ASSERTION,  // file, line, function, block x y z, thread x y z, condition
};
constexpr int KIND_BITS = 8;
constexpr uint64_t HEADER_WORDS = 2;

constexpr uint64_t seal(uint64_t position) { return position ^ 0xA5C3'6B65'726D'6573; }

// One `%...` of a format.
struct Conversion {
  enum Argument { NONE, INT, LONG, DOUBLE, POINTER, TEXT };

  const char* start;      // its '%'
  const char* modifiers;  // where `h`, `l` and their kin begin, or would
  const char* end;
  Argument argument;
  bool width_argument, precision_argument;  // each `*` takes an int first
  int precision;                            // or -1
};

// Finds a format's conversions in turn.
class Scanner {
 public:
  explicit Scanner(const char* format) : at_(format) {}

  // How many arguments the conversions so far have taken.
  int arguments() const { return arguments_; }

  bool next(Conversion& found) {
    while (*at_ && *at_ != '%') ++at_;
    if (!*at_) return false;
    found.start = at_++;
    while (*at_ == '-' || *at_ == '+' || *at_ == ' ' || *at_ == '#' || *at_ == '0') ++at_;
    found.width_argument = skip('*');
    if (!found.width_argument) number();
    bool has_precision = skip('.');
    found.precision_argument = has_precision && skip('*');
    found.precision = has_precision && !found.precision_argument ? number() : -1;
    found.modifiers = at_;
    bool wide = false;
    for (; *at_ == 'h' || is_wide(*at_); ++at_) wide |= is_wide(*at_);
    found.argument = argument_of(*at_, wide);
    if (*at_) ++at_;
    found.end = at_;

    int taken = 1 + found.width_argument + found.precision_argument;
    if (arguments_ + taken > MOST_ARGUMENTS) found.argument = Conversion::NONE;
    if (found.argument != Conversion::NONE) arguments_ += taken;
    return true;
  }

 private:
  static constexpr int MOST_ARGUMENTS = 32;  // CUDA prints later conversions as they stand

  static bool is_wide(char letter) {
    return letter == 'l' || letter == 'L' || letter == 'z' || letter == 'j' || letter == 't';
  }

  static Conversion::Argument argument_of(char letter, bool wide) {
    if (letter == 'c') return Conversion::INT;
    if (letter == 's') return Conversion::TEXT;
    if (letter == 'p') return Conversion::POINTER;
    char lower = letter | ('a' - 'A');
    if (letter == 'd' || letter == 'i' || letter == 'o' || letter == 'u' || lower == 'x')
      return wide ? Conversion::LONG : Conversion::INT;
    return lower == 'a' || (lower >= 'e' && lower <= 'g') ? Conversion::DOUBLE : Conversion::NONE;
  }

  bool skip(char letter) { return *at_ == letter && ++at_; }

  int number() {
    unsigned value = 0;
    while (*at_ >= '0' && *at_ <= '9') value = value * 10 + (*at_++ - '0');
    return value;
  }

  const char* at_;
  int arguments_ = 0;
};

}  // namespace kermes::messages
