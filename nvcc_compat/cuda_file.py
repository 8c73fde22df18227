"""Compiles one CUDA file."""

import contextlib
from pathlib import Path

from kermes import fatbin, toolchain
from kermes.llvm.builder import Builder
from kermes.llvm.module import Context, Module
from kermes.llvm.values import Ref
from nvcc_compat import clang, dependencies, diagnostics, frontend
from nvcc_compat.frontend import Pass
from nvcc_compat.host_compiler import for_clang
from nvcc_compat.job import Job
from nvcc_compat.options import Phase

# clang reads the fat binary only once it has parsed the file, so the host side starts at once.
_EMBED_STANDARD_INPUT = ("-c", "-Xclang=-fcuda-include-gpubinary", "-Xclang=/dev/stdin")
_UNOPTIMISED_BITCODE = ("-emit-llvm", "-Xclang=-disable-llvm-passes")


class CudaFile:
    """A CUDA source on its way to `output`."""

    def __init__(self, job: Job, source: str, output: str) -> None:
        self._job, self._source, self._output = job, source, output
        self._stem = Path(source).stem
        self._unit = clang.unit_id(job, source, output)
        self._device, self._host = clang.sides(job, source)
        self._running = contextlib.ExitStack()

    def _start(self, side: clang.Side, suffix: str, *action: str) -> Pass:
        arguments = [f"-cuid={self._unit}", *action]
        return self._running.enter_context(Pass(self._job, side, self._source, arguments, suffix))

    def preprocess(self) -> tuple[Path, list[Path]]:
        """The device side's text, and under -M and its kin each side's dependency listing."""
        both = dependencies.wanted(self._job)
        with self._running:
            passes = [self._start(s, ".ii", "-E") for s in (self._device, self._host)[: 1 + both]]
            frontend.report(passes)
        return passes[0].output, [finished.listing for finished in passes]

    def compile(self) -> Path | bytes:
        """An object, or the device code in the form that the phase asks for."""
        job, options = self._job, self._job.options
        with self._running, Context() as context:
            passes = [self._start(self._device, ".bc", "-c", "-emit-llvm")]
            if options.phase >= Phase.COMPILE:
                passes.append(self._start_host(as_bitcode=options.relocatable or options.keep))
            # While clang parses, Python loads the later stages.
            from nvcc_compat import device_code
            from nvcc_compat.ir import portable

            if not passes[0].succeeds():
                frontend.report(passes[:1])
            device_code.announce(job)
            if options.dry_run:
                frontend.report(passes)
                return passes[-1].output

            module = context.read_bitcode(passes[0].output.read_bytes())
            portable.prune(module, options)
            if options.phase >= Phase.COMPILE:
                result: Path | bytes = self._object(module, passes)
            else:
                frontend.report(passes)
                result = self._device_file(module)
            dependencies.write_beside(job, self._output, [each.listing for each in passes])
            return result

    def _start_host(self, *, as_bitcode: bool) -> Pass:
        if as_bitcode:
            return self._start(self._host, ".bc", *_EMBED_STANDARD_INPUT, *_UNOPTIMISED_BITCODE)
        return self._start(self._host, ".o", *_EMBED_STANDARD_INPUT)

    def _fat_binary(self, module: Module) -> fatbin.FatBinary:
        from nvcc_compat import device_code, device_link
        from nvcc_compat.ir import portable

        job = self._job
        portable.make_portable(module, job.options)
        device_link.set_unit(module, self._unit)
        if job.options.keep:
            job.keep(str(module).encode(), f"{self._stem}.device.ll")
        if job.options.relocatable and job.options.phase != Phase.CUBIN:
            return fatbin.FatBinary([], module.bitcode())
        return device_code.finish(job, module, self._stem)

    def _device_file(self, module: Module) -> Path | bytes:
        job = self._job
        if job.options.phase == Phase.PTX:
            from nvcc_compat import ptx_output

            return ptx_output.write(job, module)
        if job.options.phase == Phase.FATBIN:
            return fatbin.pack(self._fat_binary(module))
        if len(job.targets) > 1:
            raise diagnostics.CONFLICT(problem="-cubin takes one AMD target; -fatbin takes several")
        return b"".join(code.code_object for code in self._fat_binary(module).codes)

    def _object(self, device: Module, passes: list[Pass]) -> Path:
        from nvcc_compat.ir import managed

        initial = managed.initial_values(device)
        if initial and passes[1].output.suffix != ".bc":
            passes[1].stop()
            passes[1] = self._start_host(as_bitcode=True)
        binary = fatbin.pack(self._fat_binary(device))
        self._job.keep(binary, f"{self._stem}.fatbin")
        passes[1].succeeds(binary)
        frontend.report(passes)
        if passes[1].output.suffix == ".o":
            return passes[1].output
        host = device.context.read_bitcode(passes[1].output.read_bytes())
        return self._finish_host(host, initial)

    def _finish_host(self, host: Module, managed_values: dict[str, Ref]) -> Path:
        from nvcc_compat import device_link
        from nvcc_compat.ir import managed

        job = self._job
        managed.give_host_storage(Builder(host), managed_values)
        device_link.name_registration(host, self._unit)
        if job.options.keep:
            job.keep(str(host).encode(), f"{self._stem}.host.ll")
        bitcode, output = job.temporary(f"{self._stem}.bc"), job.temporary(f"{self._stem}.o")
        bitcode.write_bytes(host.bitcode())
        arguments = [
            "-c",
            "-w",
            "-Qunused-arguments",
            "-fPIC",
            *for_clang(job.options.host_args)[0],
        ]
        job.run([toolchain.program("clang++"), *arguments, bitcode, "-o", output])
        return output
