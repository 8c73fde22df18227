// Address space that costs memory only where it is touched.
#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <stdexcept>
#include <string>

namespace gfxsim {

class Pages {
 public:
  explicit Pages(size_t size) : size_(size) {
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
    data_ = mmap(nullptr, size, PROT_READ | PROT_WRITE, flags, -1, 0);
    if (data_ == MAP_FAILED)
      throw std::runtime_error("cannot reserve " + std::to_string(size) + " bytes of memory");
    madvise(data_, size, MADV_NOHUGEPAGE);  // most of it stays untouched
  }
  Pages(const Pages&) = delete;
  ~Pages() { munmap(data_, size_); }

  char* data() const { return static_cast<char*>(data_); }
  size_t size() const { return size_; }

 private:
  void* data_;
  size_t size_;
};

}  // namespace gfxsim
