"""The software GPU cannot migrate pages, so a mock HIP shows what hardware would be told."""

from runtime_shim import build, prototypes
from tests import harness
from tests.runtime import support

BODIES = {
    "hipGetDeviceCount": "*count = 1;",
    "hipGetDevicePropertiesR0600": "*properties = (hipDeviceProp_t){.common.managedMemory = 1};"
    "properties->common.warpSize = 64;",
    "hipMallocManaged": "static char memory[64]; *pointer = memory;",
    "hipMemAdvise": 'printf("advise %zu %d %d\\n", size,'
    "advice == hipMemAdviseSetAccessedBy, device);",
    "hipMemPrefetchAsync": 'printf("prefetch %zu %d %d\\n", size, device, !stream);',
}


def test_hints_reach_a_hip_that_can_act_on_them(tmp_path):
    header, source = build.CORE / "hip_api.h", tmp_path / "hip.c"
    definitions = [
        f"{prototype.declare(name)} {{ {BODIES.get(name, '')} return hipSuccess; }}"
        for name, prototype in prototypes.read(header, build.INCLUDE).functions.items()
    ]
    source.write_text("\n".join(["#include <stdio.h>", f'#include "{header}"', *definitions]))
    (tmp_path / "lib").mkdir()
    support.host_build("gcc", source, tmp_path / "lib" / "libamdhip64.so.7", "-shared", "-fPIC")
    hints = support.PROGRAMS / "hints.cpp"
    program = support.host_build("g++", hints, tmp_path / "hints", "-lcudart_static", "-ldl")
    done = harness.run(
        program, env={"KERMES_DEVICE": "hardware", "ROCM_PATH": tmp_path}, check=True
    )
    assert done.stdout == "advise 16 1 0\nprefetch 32 -1 1\n"
