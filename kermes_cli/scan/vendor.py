"""How NVIDIA's names look. This tells CUDA's names from others, and not which ones kermes has."""

import re

_LIBRARIES = (
    "cublas|cudnn|cufft|curand|cusolver|cusparse|cutensor|cudss|cudla|cupti|cufile|nccl|"
    "nvrtc|nvjpeg|nvjitlink|nvfatbin|nvtx|nvml|nvvm|nvshmem|nvptxcompiler|nvsci|nvmedia"
)
NAME = re.compile(
    r"cuda[A-Z]\w*|cu[A-Z]\w*[a-z]\w*|CU[a-z]{3}\w*|CU(DA|DART)?_[A-Z]\w*|"
    rf"(?i:{_LIBRARIES})[A-Z_]\w*|npp[is]?[A-Z]\w*|Npp\w+|NPP_\w+|__nv_\w+|"
    r"(tex|surf)([123]D|Cubemap)\w*|cooperative_groups|nvcuda"
)
"""A function, type or constant."""
INTRINSIC = re.compile(
    r"__[a-z]\w*|atomic[A-Z]\w*|make_\w+\d\w*|(u?(char|short|int|long|longlong)|double)\d_\d+a"
)
"""Also CUDA's, if a CUDA file uses it and nothing declares it."""
SCOPE = re.compile(r"(cuda|thrust|cub|nv|__half\w*|dim3)")
"""Beside those that NAME matches, the namespaces and classes whose members are CUDA's."""
TRACE = re.compile(
    rf"{NAME.pattern}|{SCOPE.pattern}|(?i:{_LIBRARIES}|cu|cuda(rt)?|npp.?|tex|surf)_?"
)
"""One of those, or the start of a name that `##` may complete."""
HEADER = re.compile(
    rf"(?i:{_LIBRARIES})(?i:[a-z]{{0,4}}|_(v2|api|kernel|mtgp\w+|common|globals|compute_\w+)"
    r"|sp_\w+|(buf|sync|error))\.h|(npp|nvmedia|cudla)\w*\.h(pp)?|"
    r"nv(ToolsExt|cuvid|EncodeAPI|OpticalFlow)\w*\.h|"
    r"(cuda|cub|thrust|cooperative_groups|nv|nvtx3|crt)/.+|cu(Complex|viddec)\.h|"
    r"cuda(E?GL|VDPAU|D3D\d+|Profiler)?(Typedefs)?\.h|(cooperative_groups|mma|channel_descriptor)\.h|"
    r"cuda_(runtime(_api)?|device_runtime_api|profiler_api|[fb][fp]\d+|\w+_interop|occupancy|"
    r"(awbarrier|pipeline)(_\w+)?|(texture|surface)_types|stdint)\.h(pp)?|sm_\d\d_\w+\.h|"
    r"(builtin|device|driver|library|surface|texture|vector)_types\.h|host_(config|defines)\.h|"
    r"(common|device(_atomic|_double)?|driver|math|vector|(surface|texture)(_\w+)?)_functions\.h"
)
LIBRARY = re.compile(
    rf"(?i:{_LIBRARIES})(?i:[a-z]{{0,3}}|[-_]\w+|buf|sync)|cuda(rt|devrt)?(_static)?|culibos|"
    r"npp\w+|nvToolsExt|nvidia-ml|nvcuvid"
)
"""What follows -l."""
