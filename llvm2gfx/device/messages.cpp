// printf, assert and trap: the device's side of kermes/messages.h.
#include "kermes/messages.h"

#include "device.h"

using namespace kermes::messages;

extern "C" {
// Volatile, because the host replaces these zeros.
volatile Connection __kermes_runtime;
}

namespace {

constexpr uint64_t WHOLE_TEXT = ~0ull;

// Puts a record together. Words past its `length` are only counted.
struct Record {
  void put(uint64_t word) {
    if (count < length) ring[(position + count) & mask] = word;
    ++count;
  }

  void put_text(const char* text, uint64_t most = WHOLE_TEXT) {
    uint64_t word = 0;
#pragma nounroll
    for (uint64_t index = 0; index < most && text[index]; ++index) {
      word |= uint64_t(uint8_t(text[index])) << index % 8 * 8;
      if (index % 8 == 7) {
        put(word);
        word = 0;
      }
    }
    put(word);
  }

  uint64_t* ring = nullptr;
  uint64_t mask = 0, position = 0, length = 0, count = HEADER_WORDS;
};

// Gives a record a place in the ring for the words that it has counted, if there is room.
bool reserve(Record& record, volatile Mailbox* mailbox) {
  uint64_t length = record.count, capacity = mailbox->capacity;
  // Compare-and-swap would leave no gaps, but takes quadratic time when every thread prints.
  uint64_t position = __scoped_atomic_fetch_add(__kermes_runtime.next_position, length,
                                                __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
  if (position + length - __atomic_load_n(&mailbox->consumed, __ATOMIC_ACQUIRE) > capacity) {
    mailbox->overflowed = true;
    return false;
  }
  record = {mailbox->ring, capacity - 1, position, length};
  return true;
}

// Calls `fill` twice: to measure the record, and to write it.
template <class Fill>
void send(Kind kind, Fill fill) {
  volatile Mailbox* mailbox = __kermes_runtime.mailbox;
  Record record;
#pragma nounroll
  for (;;) {
    fill(record);
    if (record.length) break;
    if (!reserve(record, mailbox)) return;
  }
  record.ring[(record.position + 1) & record.mask] = record.length << KIND_BITS | kind;
  uint64_t* first = &record.ring[record.position & record.mask];
  __atomic_store_n(first, seal(record.position), __ATOMIC_RELEASE);
  mailbox->latest = record.position + record.length;
}

// printf's arguments, each at its natural alignment. A format without any has no buffer.
struct Arguments {
  template <class T>
  T take() {
    offset = (offset + sizeof(T) - 1) / sizeof(T) * sizeof(T) + sizeof(T);
    return buffer ? *reinterpret_cast<const T*>(buffer + offset - sizeof(T)) : T();
  }

  const char* buffer;
  uint32_t offset = 0;
};

void put_arguments(Record& record, Conversion conversion, Arguments& arguments) {
  if (conversion.width_argument) record.put(arguments.take<int>());
  if (conversion.precision_argument) record.put(conversion.precision = arguments.take<int>());
  if (conversion.argument == Conversion::TEXT) {
    const char* text = arguments.take<const char*>();
    record.put_text(text ? text : "(null)",
                    conversion.precision < 0 ? WHOLE_TEXT : conversion.precision);
  } else if (conversion.argument == Conversion::INT) {
    record.put(arguments.take<int>());
  } else {
    record.put(arguments.take<uint64_t>());
  }
}

// A hardware trap would abort the whole process, so the wave reports its failure and ends.
[[noreturn]] INLINE void fail(Failure failure) {
  __atomic_store_n(&__kermes_runtime.mailbox->failure, failure, __ATOMIC_RELEASE);
  __builtin_amdgcn_endpgm();
}

}  // namespace

// Returns the number of arguments, as CUDA's does.
extern "C" __attribute__((noinline)) int vprintf(const char* format, void* buffer) {
  if (!format) return -1;
  int taken = 0;
  send(PRINTED, [&](Record& record) {
    record.put_text(format);
    Arguments arguments{static_cast<const char*>(buffer)};
    Scanner scanner(format);
    for (Conversion conversion; scanner.next(conversion);)
      if (conversion.argument != Conversion::NONE) put_arguments(record, conversion, arguments);
    taken = scanner.arguments();
  });
  return taken;
}

extern "C" __attribute__((noinline, cold)) void __assertfail(const char* message, const char* file,
                                                             unsigned line, const char* function,
                                                             size_t) {
  send(ASSERTION, [&](Record& record) {
    record.put_text(file);
    record.put(line);
    record.put_text(function);
    const uint32_t place[] = {__kermes_ctaid_x(), __kermes_ctaid_y(), __kermes_ctaid_z(),
                              __kermes_tid_x(),   __kermes_tid_y(),   __kermes_tid_z()};
    for (uint32_t index : place) record.put(index);
    record.put_text(message);
  });
  fail(FAILED_ASSERTION);
}

PRIMITIVE void __kermes_trap() { fail(TRAPPED); }
