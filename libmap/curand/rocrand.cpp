// What comes from rocRAND: the Mersenne twisters, and the tables of Sobol's sequence.
#include "bodies.h"
#include "capture.h"
#include "device_code.h"
#include "generator.h"
#include "rocm_library.h"
#include "tables.h"

namespace kermes::curand {
namespace {

constexpr Status NOT_SUPPORTED = CURAND_STATUS_ARCH_MISMATCH;

struct Rocrand {
  Rocrand() {
    if (!library) return;
#define BIND(name) \
  if (!library.bind(name, #name)) problem = "the installed one lacks " #name;
    ROCRAND_FUNCTIONS(BIND)
#undef BIND
  }

  libmap::RocmLibrary library{
      {"rocRAND", "librocrand.so.1", "librocrand.so.1", "rocrand (Debian: librocrand1)"}};
  std::string problem = library.problem();
#define SLOT(name) decltype(&::name) name = nullptr;
  ROCRAND_FUNCTIONS(SLOT)
#undef SLOT
};

const Rocrand& rocrand() {
  static const auto& loaded = *new Rocrand;
  return loaded;
}

Status require_rocrand(const char* what, bool runs_kernels = false) {
  int device;
  if (cudaGetDevice(&device)) return CURAND_STATUS_INITIALIZATION_FAILED;
  std::string problem = rocrand().problem;
  if (runs_kernels && problem.empty() &&
      !libmap::has_device_code(rocrand().library, "rocrand_generate"))
    problem = "the installed one has no kernels for " + libmap::target_of(device);
  if (problem.empty()) return SUCCESS;
  rocrand().library.say_needed(what, problem);
  return NOT_SUPPORTED;
}

Status from_rocrand(rocrand_status status) {
  return to_curandStatus_t(status).value_or(CURAND_STATUS_INTERNAL_ERROR);
}

#define ROCRAND(name, ...) from_rocrand(rocrand().rocrand_##name(__VA_ARGS__))

class Twister : public Generator {
 public:
  Twister(bool is_host, rocrand_rng_type type) : Generator(is_host), type_(type) {}

  ~Twister() override {
    if (handle_) ROCRAND(destroy_generator, handle_);
  }

  Status create() {
    CURAND_TRY(is_host ? ROCRAND(create_generator_host_blocking, &handle_, type_)
                       : ROCRAND(create_generator, &handle_, type_));
    return ROCRAND(set_seed, handle_, seed_);
  }

  Status set_seed(Count seed) override {
    is_seeded_ = false;
    return ROCRAND(set_seed, handle_, seed_ = seed);
  }

  // Each ordering gives the same numbers here, so this only refuses what cuRAND does.
  Status set_ordering(curandOrdering_t ordering) override {
    bool is_plain =
        ordering == CURAND_ORDERING_PSEUDO_DEFAULT || ordering == CURAND_ORDERING_PSEUDO_LEGACY;
    bool is_tuned =
        ordering == CURAND_ORDERING_PSEUDO_BEST || ordering == CURAND_ORDERING_PSEUDO_DYNAMIC;
    bool is_known = is_plain || (is_tuned && type_ == ROCRAND_RNG_PSEUDO_MTGP32);
    return is_known ? SUCCESS : CURAND_STATUS_OUT_OF_RANGE;
  }

  Status generate_seeds() override {
    if (is_capturing()) return refuse_capture();
    CURAND_TRY(use_stream(stream));
    CURAND_TRY(ROCRAND(initialize_generator, handle_));
    is_seeded_ = true;
    return SUCCESS;
  }

  Status generate(Request request) override {
    if (is_capturing()) return capture(request);
    CURAND_TRY(use_stream(stream));
    CURAND_TRY(fill(request));
    is_seeded_ = true;
    return SUCCESS;
  }

 private:
  bool is_capturing() const { return !is_host && libmap::is_captured(stream); }

  Status use_stream(cudaStream_t chosen) {
    return is_host ? SUCCESS : ROCRAND(set_stream, handle_, to_hip(chosen));
  }

  static Status refuse_capture() {
    say("a graph cannot capture MTGP32's seeding or Poisson numbers. Call curandGenerateSeeds "
        "first, or use another generator");
    return NOT_SUPPORTED;
  }

  Status capture(const Request& request) {
    // rocRAND copies states and tables from the host.
    if (!is_seeded_ || request.form == Form::POISSON) return refuse_capture();
    libmap::RelaxedCapture relaxed;
    CURAND_TRY(proxy_.open());
    CURAND_TRY(use_stream(proxy_.stream()));
    CURAND_TRY(proxy_.begin());
    Status status = fill(request);
    cudaError_t ending = proxy_.end(stream, !status);
    return status ? status : status_of(ending);
  }

  Status fill(const Request& request) {
    auto [form, output, count, mean, deviation, table] = request;
    auto words = static_cast<unsigned*>(output);
    auto floats = static_cast<float*>(output);
    auto doubles = static_cast<double*>(output);
    switch (form) {
      case Form::BITS:
        return ROCRAND(generate, handle_, words, count);
      case Form::UNIFORM:
        return ROCRAND(generate_uniform, handle_, floats, count);
      case Form::UNIFORM_DOUBLE:
        return ROCRAND(generate_uniform_double, handle_, doubles, count);
      case Form::NORMAL:
        return ROCRAND(generate_normal, handle_, floats, count, mean, deviation);
      case Form::NORMAL_DOUBLE:
        return ROCRAND(generate_normal_double, handle_, doubles, count, mean, deviation);
      case Form::LOG_NORMAL:
        return ROCRAND(generate_log_normal, handle_, floats, count, mean, deviation);
      case Form::LOG_NORMAL_DOUBLE:
        return ROCRAND(generate_log_normal_double, handle_, doubles, count, mean, deviation);
      case Form::POISSON:
        return ROCRAND(generate_poisson, handle_, words, count, mean);
    }
    return CURAND_STATUS_INTERNAL_ERROR;
  }

  const rocrand_rng_type type_;
  rocrand_generator handle_ = nullptr;
  libmap::CaptureProxy proxy_;
  Count seed_ = 0;
  bool is_seeded_ = false;
};

// The tables are rocRAND's constants. cuRAND's signatures leave out the const.
template <class Word, class Table, class Getter, class... Choice>
Status get_table(Table** table, Getter Rocrand::* getter, Choice... choice) {
  if (!table) return CURAND_STATUS_OUT_OF_RANGE;
  CURAND_TRY(require_rocrand("cuRAND's Sobol sequence"));
  const Word* words;
  CURAND_TRY(from_rocrand((rocrand().*getter)(&words, choice...)));
  *table = reinterpret_cast<Table*>(const_cast<Word*>(words));
  return SUCCESS;
}

}  // namespace

Status create_twister(curandRngType_t type, bool is_host, Generator*& generator) {
  bool is_mtgp = type == CURAND_RNG_PSEUDO_MTGP32;
  if (!is_mtgp && !is_host) {
    // Seeding it takes the software GPU too long, so its numbers could not be checked.
    say("CURAND_RNG_PSEUDO_MT19937 is not supported on the device. Use CURAND_RNG_PSEUDO_MTGP32 or "
        "curandCreateGeneratorHost");
    return NOT_SUPPORTED;
  }
  CURAND_TRY(require_rocrand(is_mtgp ? "CURAND_RNG_PSEUDO_MTGP32" : "CURAND_RNG_PSEUDO_MT19937",
                             !is_host));
  auto twister =
      new Twister(is_host, is_mtgp ? ROCRAND_RNG_PSEUDO_MTGP32 : ROCRAND_RNG_PSEUDO_MT19937);
  Status status = twister->create();
  if (status)
    delete twister;
  else
    generator = twister;
  return status;
}

Status api::GetDirectionVectors32(curandDirectionVectors32_t** vectors,
                                  curandDirectionVectorSet_t set) {
  if (set != CURAND_DIRECTION_VECTORS_32_JOEKUO6 &&
      set != CURAND_SCRAMBLED_DIRECTION_VECTORS_32_JOEKUO6)
    return CURAND_STATUS_OUT_OF_RANGE;
  return get_table<unsigned>(vectors, &Rocrand::rocrand_get_direction_vectors32,
                             *to_rocrand_direction_vector_set(set));
}

Status api::GetDirectionVectors64(curandDirectionVectors64_t** vectors,
                                  curandDirectionVectorSet_t set) {
  if (set != CURAND_DIRECTION_VECTORS_64_JOEKUO6 &&
      set != CURAND_SCRAMBLED_DIRECTION_VECTORS_64_JOEKUO6)
    return CURAND_STATUS_OUT_OF_RANGE;
  return get_table<Count>(vectors, &Rocrand::rocrand_get_direction_vectors64,
                          *to_rocrand_direction_vector_set(set));
}

Status api::GetScrambleConstants32(unsigned** constants) {
  return get_table<unsigned>(constants, &Rocrand::rocrand_get_scramble_constants32);
}

Status api::GetScrambleConstants64(Count** constants) {
  return get_table<Count>(constants, &Rocrand::rocrand_get_scramble_constants64);
}

}  // namespace kermes::curand
