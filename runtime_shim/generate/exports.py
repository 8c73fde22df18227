"""The core's exports, and the functions of libcudart that forward to them."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from kermes.status import Unsupported
from runtime_shim.api import FUNCTIONS
from runtime_shim.declarations import (
    CAPTURE_CHECKS,
    MAPS,
    Alias,
    Blocking,
    Forward,
    Function,
    Native,
    Same,
    is_driver,
)
from runtime_shim.generate import source
from runtime_shim.prototypes import Prototype, Variable

Prototypes = Mapping[str, Prototype]

STREAM = "cudaStream_t"
HANDLES = {STREAM: "hipStream_t", "cudaEvent_t": "hipEvent_t"}
LAUNCH_CONFIGURATION = "const cudaLaunchConfig_t*"
ENTRY_POINT = "cudaDriverEntryPointQueryResult*"
ON_FAILURE = {
    "cudaError_t": "cudaErrorInsufficientDriver",
    "CUresult": "CUDA_ERROR_SYSTEM_NOT_READY",
    "const char*": '"the kermes runtime was not found"',
    "unsigned int": "0",
    "void**": "nullptr",
    "void": "void()",
    "cudaChannelFormatDesc": "cudaChannelFormatDesc()",
}
"""What libcudart returns without a core, by the type of the result."""


class Export(NamedTuple):
    """A symbol: a function, or its form whose default stream is the thread's own."""

    symbol: str
    function: Function
    prototype: Prototype
    per_thread: bool


def exports(cuda: Prototypes) -> Iterator[Export]:
    """Every symbol of libcudart."""
    rows = {name: function for name, function in FUNCTIONS.items() if not is_driver(name)}
    assert set(cuda) == set(rows), f"no row or no prototype: {set(cuda) ^ set(rows)}"
    for name, function in rows.items():
        yield Export(name, function, cuda[name], per_thread=False)
        types = {parameter.type for parameter in cuda[name].parameters}
        if isinstance(function.body, Blocking):
            yield Export(name + "_ptds", function, cuda[name], per_thread=True)
        elif types & {STREAM, LAUNCH_CONFIGURATION, ENTRY_POINT} and name != "cudaStreamDestroy":
            yield Export(name + "_ptsz", function, cuda[name], per_thread=True)


def per_thread_header(cuda: Prototypes) -> str:
    """`kermes/per_thread_stream.h`. Macros would hide these functions from clang's <<<>>>."""
    renamed = [each for each in exports(cuda) if each.per_thread]
    return source(*(f"#pragma redefine_extname {e.function.name} {e.symbol}" for e in renamed))


def bodies_header(cuda: Prototypes) -> str:
    """Declares the bodies that are written in C++, so that a wrong one fails to link."""
    written = sorted(name for name in cuda if isinstance(FUNCTIONS[name].body, Native))
    return source(
        "#pragma once",
        '#include "exported_api.h"',
        "namespace kermes::runtime::api {",
        *(f"{cuda[name].declare(_body_name(name))};" for name in written),
        "}",
    )


def core(cuda: Prototypes, hip: Prototypes) -> str:
    """The exports of the core."""
    definitions = [
        f"EXPORT {export.prototype.declare(export.symbol)} {{\n"
        f"  NOTE_CALL();\n  {_entry(export, hip)}\n}}"
        for export in exports(cuda)
    ]
    return source('#include "entry.h"', "using namespace kermes::runtime;", *definitions)


def forwarder(cuda: Prototypes) -> str:
    """The functions of libcudart."""
    return forwarding(exports(cuda), "exported_api.h")


def forwarding(symbols: Iterable[Export], header: str) -> str:
    """Functions that call their namesakes in the core."""
    definitions = [
        f"EXPORT {prototype.declare(symbol)} {{\n"
        f"  static decltype(&{symbol}) slot;\n"
        f'  auto call = kermes::bound(slot, "{symbol}");\n'
        f"  return call ? call({', '.join(prototype.names)}) : {ON_FAILURE[prototype.result]};\n}}"
        for symbol, _, prototype, _ in symbols
    ]
    return source(f'#include "{header}"', '#include "forwarder.h"', *definitions)


def _body_name(name: str) -> str:
    return name.lstrip("_").removeprefix("cuda").removeprefix("kermes")


def _entry(export: Export, hip: Prototypes) -> str:
    function = export.function
    if isinstance(function.body, Alias):
        function = FUNCTIONS[function.body.of]
    setup = "".join(_per_thread(each) for each in export.prototype.parameters if export.per_thread)
    work = statements(export._replace(function=function), hip)
    if function.body == Native(raw=True):
        return setup + work
    options = f"Needs::{function.needs.value}, {str(function.waits).lower()}"
    return f"{setup}return enter({options}, [&]() -> cudaError_t {{ {work} }});"


def statements(export: Export, hip: Prototypes) -> str:
    """What a runtime function does once it has been entered."""
    return CAPTURE_CHECKS.get(export.function.name, "") + _work(export, hip)


def _work(export: Export, hip: Prototypes) -> str:
    function, names = export.function, export.prototype.names
    match function.body:
        case Same(of=of, arguments=arguments):
            return f"return api::{_body_name(of)}({', '.join(arguments)});"
        case Native():
            return f"return api::{_body_name(function.name)}({', '.join(names)});"
        case Forward(to=to) as body:
            return _forwarded(body, export.prototype, hip[to])
        case Blocking(of=of, unless_on_device=pointers):
            stream = "cudaStreamPerThread" if export.per_thread else "nullptr"
            return (
                f"TRY(api::{_body_name(of)}({', '.join(names)}, {stream})); "
                f"return wait_unless_on_device({stream}, {{{', '.join(pointers)}}});"
            )
    assert isinstance(function.status, Unsupported)
    return f'return refuse("{function.name}", "{function.status.why}");'


def _per_thread(parameter: Variable) -> str:
    name = parameter.name
    if parameter.type == STREAM:
        return f"{name} = per_thread({name}); "
    if parameter.type == ENTRY_POINT:
        return "flags = flags ? flags : cudaEnablePerThreadDefaultStream; "
    if parameter.type == LAUNCH_CONFIGURATION:
        return f"cudaLaunchConfig_t copy; {name} = per_thread({name}, copy); "
    return ""


def _forwarded(body: Forward, cuda: Prototype, hip: Prototype) -> str:
    checks, arguments = [], []
    for (kind, name), (wanted, _) in zip(cuda.parameters, hip.parameters, strict=True):
        handle = kind.rstrip("*")
        if name == "flags" or kind in MAPS:
            mapped = body.flags if name == "flags" else MAPS[kind]
            assert mapped and wanted == (mapped.hip_type or kind), f"{body.to}: no map for {name}"
            checks.append(f"auto hip_{name} = map_{mapped.name}({name}); ")
            checks.append(f"if (!hip_{name}) return cudaErrorInvalidValue; ")
            arguments.append(f"*hip_{name}")
        elif handle in HANDLES and wanted == kind.replace(handle, HANDLES[handle]):
            arguments.append(f"to_hip({name})")
        else:
            assert kind == wanted and "cuda" not in kind, f"{body.to}: cannot convert {kind}"
            arguments.append(name)
        if kind.endswith("*"):
            checks.append(f"if (!{name}) return cudaErrorInvalidValue; ")
    return f"{''.join(checks)}return to_cuda(hip.{body.to}({', '.join(arguments)}));"
