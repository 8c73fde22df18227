"""Uses of the real HIP on the HSA stand-in. Each needs a process of its own.

Usage: hsa_scenarios.py TOOLKIT CODE_OBJECT SCENARIO
"""

import ctypes
import mmap
import os
import random
import sys
import threading
from ctypes import byref, c_int, c_size_t, c_uint64, c_void_p
from pathlib import Path

TO_DEVICE, TO_HOST, ON_DEVICE = 1, 2, 3
OUT_OF_MEMORY, NOT_READY = 2, 600
NON_BLOCKING = 1

SCENARIOS = {}


def scenario(function):
    SCENARIOS[function.__name__] = function
    return function


def status(name, *arguments):
    """Call HIP. Plain integers go as 64 bits, which serves for any integer or pointer."""
    words = [c_uint64(word) if isinstance(word, int) else word for word in arguments]
    return getattr(HIP, name)(*words)


def call(name, *arguments):
    result = status(name, *arguments)
    assert result == 0, f"{name} returned {result}"


def made(name, *arguments, kind=c_void_p):
    """Call a function whose first parameter receives the result."""
    result = kind()
    call(name, byref(result), *arguments)
    return result.value


def upload(data):
    address = made("hipMalloc", len(data))
    call("hipMemcpy", address, data, len(data), TO_DEVICE)
    return address


def download(address, size):
    data = ctypes.create_string_buffer(size)
    call("hipMemcpy", data, address, size, TO_HOST)
    return data.raw


def integers(data):
    return list(memoryview(data).cast("i"))


def load_module():
    return made("hipModuleLoadData", CODE_OBJECT)


def launch(module, name, address, grid=(1, 1, 1), block=(1, 1, 1), stream=0):
    function = made("hipModuleGetFunction", module, name.encode())
    argument = c_void_p(address)
    arguments = (c_void_p * 1)(ctypes.addressof(argument))
    call("hipModuleLaunchKernel", function, *grid, *block, 0, stream, arguments, None)


def host_pages(count):
    """The address of fresh memory of the program's own, which stays mapped."""
    pages = mmap.mmap(-1, count * mmap.PAGESIZE)
    host_pages.__dict__[len(host_pages.__dict__)] = pages
    return ctypes.addressof(ctypes.c_char.from_buffer(pages))


def held_stream():
    """A stream that is stuck in a host callback, and the event that frees it."""
    stream, gate = made("hipStreamCreateWithFlags", NON_BLOCKING), threading.Event()
    gate.callback = ctypes.CFUNCTYPE(None, c_void_p)(lambda _: gate.wait())
    call("hipLaunchHostFunc", stream, gate.callback, None)
    return stream, gate


@scenario
def copies_of_every_size():
    for size in (1, 1000, 70_000, 1_500_001, 5 << 20):
        data = random.Random(size).randbytes(size)
        first, second = upload(data), made("hipMalloc", size)
        call("hipMemcpy", second, first, size, ON_DEVICE)
        assert download(second, size) == data
        call("hipMemset", first + size // 2, 7, size - size // 2)
        assert download(first, size) == data[: size // 2] + b"\7" * (size - size // 2)
        call("hipFree", first)


@scenario
def pitched_copies():
    for width in (100, 101):
        data, pitch = random.Random(width).randbytes(width * 7), c_size_t()
        device = made("hipMallocPitch", byref(pitch), width, 7)
        assert pitch.value == 256
        pinned = made("hipHostMalloc", len(data), 0)
        ctypes.memmove(pinned, data, len(data))
        for source in (data, pinned):
            call("hipMemset", device, 0, 256 * 7)
            call("hipMemcpy2D", device, 256, source, width, width, 7, TO_DEVICE)
            rows = [data[at : at + width].ljust(256, b"\0") for at in range(0, len(data), width)]
            assert download(device, 256 * 7) == b"".join(rows)


@scenario
def memory_is_counted_and_limited():
    def free_memory():
        return made("hipMemGetInfo", byref(c_size_t()), kind=c_size_t)

    before = free_memory()
    address = made("hipMalloc", 64 << 20)
    assert free_memory() == before - (64 << 20)
    for size in (before, 1 << 50, 2**64 - 1):
        assert status("hipMalloc", byref(c_void_p()), size) == OUT_OF_MEMORY
    call("hipFree", address)
    assert free_memory() == before


@scenario
def kernels_reach_every_kind_of_memory():
    module, registered = load_module(), host_pages(1) + 4
    call("hipHostRegister", registered, 512, 0)
    kinds = (
        made("hipMalloc", 512),
        made("hipHostMalloc", 512, 0),
        made("hipMallocManaged", 512, 1),
        made("hipHostGetDevicePointer", registered, 0),
    )
    for address in kinds:
        call("hipMemset", address, 0, 512)
        launch(module, "add_index", address, grid=(2, 1, 1), block=(64, 1, 1))
        call("hipDeviceSynchronize")
        assert integers(download(address, 512)) == list(range(128))


@scenario
def overlapping_locks_last_until_each_is_undone():
    module, start, lock = load_module(), host_pages(2), HSA.hsa_amd_memory_lock_to_pool
    pools = []
    keep = ctypes.CFUNCTYPE(c_int, c_uint64, c_void_p)
    first_pool = keep(lambda pool, _: pools.append(pool) or 1)
    visit = keep(
        lambda cpu, _: HSA.hsa_amd_agent_iterate_memory_pools(c_uint64(cpu), first_pool, 0)
    )
    HSA.hsa_iterate_agents(visit, None)

    generator, held = random.Random(1), []
    for _ in range(200):
        if len(held) > generator.randrange(6):
            offset, _ = held.pop(generator.randrange(len(held)))
            assert HSA.hsa_amd_memory_unlock(c_void_p(start + offset)) == 0
        else:
            offset, size = 4 * generator.randrange(16), 4 * generator.randrange(1, 16)
            place = c_void_p(start + offset)
            assert lock(place, c_size_t(size), None, 0, c_uint64(pools[0]), 0, byref(place)) == 0
            held.append((offset, size))
        for offset, size in held:
            launch(module, "store", start + offset + size - 4)
        call("hipDeviceSynchronize")
        assert all(c_int.from_address(start + at + size - 4).value == 30 for at, size in held)


@scenario
def module_variables_are_loaded_and_relocated():
    module = load_module()

    def variable(name):
        size = c_size_t()
        address = made("hipModuleGetGlobal", byref(size), module, name)
        return address, download(address, size.value)

    table, contents = variable(b"table")
    assert integers(contents) == [10, 20, 30, 40]
    assert variable(b"pointer_into_table")[1] == (table + 8).to_bytes(8, "little")
    assert variable(b"zeroed")[1] == bytes(4000)
    call("hipModuleUnload", module)


@scenario
def streams_wait_for_events_and_callbacks():
    data = random.Random(1).randbytes(1 << 20)
    source, target = upload(data), made("hipMalloc", len(data))
    pinned = made("hipHostMalloc", len(data), 0)
    start, copied = made("hipEventCreate"), made("hipEventCreate")
    other = made("hipStreamCreateWithFlags", NON_BLOCKING)
    call("hipEventRecord", start, other)

    stream, gate = held_stream()
    call("hipMemcpyAsync", pinned, source, len(data), TO_HOST, stream)
    call("hipEventRecord", copied, stream)
    call("hipStreamWaitEvent", other, copied, 0)
    call("hipMemcpyAsync", target, pinned, len(data), TO_DEVICE, other)
    assert status("hipEventQuery", copied) == status("hipStreamQuery", other) == NOT_READY
    assert not any(ctypes.string_at(pinned, len(data)))

    gate.set()
    call("hipStreamSynchronize", other)
    assert download(target, len(data)) == data
    assert made("hipEventElapsedTime", start, copied, kind=ctypes.c_float) > 0


@scenario
def a_waiting_kernel_holds_up_only_its_stream():
    module, flag = load_module(), upload(bytes(4))
    first, second = (made("hipStreamCreateWithFlags", NON_BLOCKING) for _ in range(2))
    launch(module, "wait_for", flag, stream=first)
    assert status("hipStreamQuery", first) == NOT_READY
    launch(module, "store", flag, stream=second)
    call("hipStreamSynchronize", first)


@scenario
def more_launches_than_the_queue_holds():
    module, values = load_module(), upload(bytes(8))
    for _ in range(20_000):
        launch(module, "add_index", values, block=(2, 1, 1))
    assert integers(download(values, 8)) == [0, 20_000]


@scenario
def damaged_code_objects_are_refused():
    agents = []
    call("hipInit", 0)
    collect = ctypes.CFUNCTYPE(c_int, c_uint64, c_void_p)(
        lambda agent, _: agents.append(agent) or 0
    )
    HSA.hsa_iterate_agents(collect, None)

    def load(data):
        reader, executable = c_uint64(), c_uint64()
        HSA.hsa_code_object_reader_create_from_memory(data, c_size_t(len(data)), byref(reader))
        HSA.hsa_executable_create_alt(0, 0, None, byref(executable))
        gpu = c_uint64(agents[1])
        result = HSA.hsa_executable_load_agent_code_object(executable, gpu, reader, None, None)
        assert HSA.hsa_executable_destroy(executable) == 0
        return result

    invalid_code_object, incompatible, gfx90a = 0x1010, 0x100D, b"\x3f"
    assert load(CODE_OBJECT) == 0
    assert load(CODE_OBJECT[:48] + gfx90a + CODE_OBJECT[49:]) == incompatible
    assert {load(CODE_OBJECT[:size]) for size in range(1, len(CODE_OBJECT), 7)} == {
        invalid_code_object
    }
    generator, results = random.Random(1), set()
    for _ in range(2000):
        damaged = bytearray(CODE_OBJECT)
        for _ in range(8):
            damaged[generator.randrange(len(damaged))] = generator.randrange(256)
        results.add(load(bytes(damaged)))
    assert {0, invalid_code_object} <= results


def describe_devices():
    for device in range(made("hipGetDeviceCount", kind=c_int)):
        name = ctypes.create_string_buffer(64)
        call("hipDeviceGetName", name, 64, device)
        print(name.value.decode())


def copy_between_devices():
    data = random.Random(1).randbytes(100_000)
    source = upload(data)
    call("hipSetDevice", 1)
    target = made("hipMalloc", len(data))
    call("hipMemcpyPeer", target, 1, source, 0, len(data))
    assert download(target, len(data)) == data


def launch_twice():
    module, values = load_module(), made("hipMalloc", 4096)
    call("hipMemset", values, 0, 4096)
    launch(module, "add_index", values, grid=(3, 1, 1), block=(64, 1, 1))
    launch(module, "store", values, grid=(1, 2, 3), block=(4, 5, 6))
    call("hipDeviceSynchronize")


def overrun():
    first, _neighbour = made("hipMalloc", 4096), made("hipMalloc", 4096)
    ctypes.CDLL(None).printf(b"buffered")
    launch(load_module(), "store", first + 4096)
    call("hipDeviceSynchronize")


def use_after_unregister():
    start = host_pages(1)
    call("hipHostRegister", start, 64, 0)
    call("hipHostUnregister", start)
    launch(load_module(), "store", start)
    call("hipDeviceSynchronize")


def exit_with_work_in_flight():
    module, values = load_module(), made("hipMalloc", 1 << 20)
    for _ in range(20):
        launch(module, "add_index", values, grid=(4096, 1, 1), block=(64, 1, 1))


if __name__ == "__main__":
    toolkit, code_object, chosen = sys.argv[1:]
    CODE_OBJECT = Path(code_object).read_bytes()
    HSA = ctypes.CDLL(f"{toolkit}/lib64/gfxsim/libhsa-runtime64.so.1")
    HIP = ctypes.CDLL(f"{toolkit}/toolchain/lib/libamdhip64.so.6", os.RTLD_NOW)
    globals()[chosen]()
