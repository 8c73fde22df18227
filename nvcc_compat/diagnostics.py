"""The errors of the nvcc command."""

from kermes.diagnostics import error

UNKNOWN_OPTION = error("unknown-option", message="unknown option '{option}'", hint="{suggestion}")
UNSUPPORTED_OPTION = error("unsupported-option", message="'{option}' is not supported: {why}")
MISSING_VALUE = error("missing-value", message="'{option}' needs a value")
BAD_VALUE = error("bad-value", message="'{value}' is no value for '{option}': expected {expected}")
CONFLICT = error("conflicting-options", message="{problem}")
NO_INPUT = error("no-input", message="no input files", hint="`nvcc --help` lists the options")
MISSING_FILE = error("missing-file", message="cannot read '{path}': {reason}")
UNKNOWN_INPUT = error(
    "unknown-input",
    message="cannot tell what kind of file '{path}' is",
    hint="name its language with -x cu, -x c++ or -x c",
)
NVIDIA_CODE = error(
    "nvidia-device-code",
    message="'{path}' holds device code that NVIDIA's nvcc compiled",
    hint="rebuild it with kermes, starting from a clean build folder",
)
NO_HOST_COMPILER = error(
    "bad-host-compiler",
    message="cannot run the host compiler '{name}'",
    hint="install g++, or name another compiler with -ccbin",
)
DEVICE_LINK_FAILED = error(
    "device-link", message="cannot link the device code of '{path}': {reason}"
)
MANAGED_ADDRESS = error(
    "managed-initialiser",
    message="the initial value of the __managed__ variable '{name}' holds an address",
    hint="assign it at run time",
    example="__device__ int x; __managed__ int* p = &x;",
)
UNDEFINED_CONSTANT = error(
    "undefined-constant",
    message="this uses a constant that C++ leaves undefined, such as a division by zero",
    hint="test the divisor or the shift count first",
    example="__global__ void k(unsigned* p) { *p = 1 / 0; }",
)
HOST_READS_DEVICE = error(
    "host-reads-device-constant",
    message="host code reads the device variable '{name}', whose value it does not have",
    hint="give the host a copy that is neither __device__ nor __constant__",
    example="__device__ int x; __device__ int* const t[] = {&x, 0}; int* f(int i) { return t[i]; }",
)
