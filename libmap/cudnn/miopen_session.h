// Loading MIOpen, and making one call of it.
#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>

#include "descriptors.h"
#include "tables.h"

namespace kermes::dnn::miopen {

struct Api {
#define SLOT(name) decltype(&::name) name = nullptr;
  MIOPEN_FUNCTIONS(SLOT)
#undef SLOT
};

// Bound once a Call has been true.
extern Api api;

// What a cuDNN handle holds of MIOpen.
struct Session {
  miopenHandle_t handle = nullptr;  // null if MIOpen could not start
  cudaStream_t stream = nullptr;
  std::string target;
  bool has_rocblas = false;  // which MIOpen's GEMM convolutions call
  // Both go by Call::key. A failure may be a failed compilation, too slow to repeat.
  std::set<std::string> failures;
  std::map<std::string, std::vector<miopenConvSolution_t>> solutions;  // best first
};

// MIOpen's scaling factors.
inline float one = 1, zero = 0;

// Owns the descriptors of one call. False if MIOpen is not there, which the first one says.
class Call {
 public:
  // `what` names the operation for the user, as in "softmax".
  Call(cudnnHandle_t handle, const char* what);
  ~Call();
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;

  explicit operator bool() const { return session_; }
  Session& session() const { return *session_; }

  // Tells this problem from others: the operation, its tensors, and whatever else was noted.
  const std::string& key() const { return key_; }
  template <class Value>
  void note(const Value& value) {
    key_.append(reinterpret_cast<const char*>(&value), sizeof value);
  }

  template <class Descriptor>
  Descriptor own(miopenStatus_t (*create)(Descriptor*), miopenStatus_t (*destroy)(Descriptor)) {
    Descriptor made = nullptr;
    if (create(&made) == miopenStatusSuccess) cleanups_.push_back([=] { destroy(made); });
    return made;
  }

  // MIOpen refuses the descriptor of a type that it lacks. With a format, the layout must be
  // packed in it; that settles shapes whose strides fit both formats.
  miopenTensorDescriptor_t tensor(const Layout& layout);
  miopenTensorDescriptor_t tensor(const Layout& layout, cudnnTensorFormat_t format);

  // Calls a function that takes the handle first, unless it has failed on this problem before.
  template <class Function, class... Argument>
  bool run(Function function, Argument... arguments) {
    if (session_->failures.count(key_)) return false;
    return function(session_->handle, arguments...) == miopenStatusSuccess || give_up();
  }

  // Remembers and says that MIOpen cannot do this problem. Returns false.
  bool give_up();

 private:
  const char* what_;
  Session* session_;
  std::string key_;
  std::vector<std::function<void()>> cleanups_;
};

}  // namespace kermes::dnn::miopen
