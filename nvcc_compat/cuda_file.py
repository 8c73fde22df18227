"""Compiles one CUDA file. Its two sides go through each stage at the same time."""

import contextlib
import importlib
import os
import re
from pathlib import Path
from typing import TYPE_CHECKING

from kermes import fatbin
from kermes.llvm import values
from kermes.llvm.api import c
from kermes.llvm.builder import Builder
from kermes.llvm.module import Context, Module
from nvcc_compat import clang, dependencies, frontend, openmp
from nvcc_compat.frontend import Pass
from nvcc_compat.job import Job
from nvcc_compat.options import Phase

if TYPE_CHECKING:
    from nvcc_compat.dialect.sources import Overlay, Parse
    from nvcc_compat.ir.crossings import Crossing

MAX_REPAIR_ROUNDS = 16
_PATIENCE = 0.05  # seconds
_DEVICE_LIBRARY = re.compile(r"llvm\.|__kermes|__ocml|__nv_|(vprintf|malloc|free|__assertfail)$")
_EMIT = ("-c", "-emit-llvm", "-Xclang=-disable-llvm-passes")
_EMPTY_FAT_BINARY = ("-Xclang=-fcuda-include-gpubinary", f"-Xclang={os.devnull}")
_BITCODE = {"device": _EMIT, "host": (*_EMIT, *_EMPTY_FAT_BINARY)}
_PRECOMPILE = ("-S", "-Xclang=-emit-pch", "-fpch-instantiate-templates")


def _load_later_stages(passes: list[Pass]) -> None:
    """Use the time that clang takes."""
    for each in passes:
        each.wait_for_start()
    for module in ("nvcc_compat.ir.portable", "nvcc_compat.device_code"):
        importlib.import_module(module)
    importlib.import_module("llvm2gfx.machine").back_end()
    if not passes[0].ends_within(_PATIENCE):  # a file that takes so long is likely to have PTX
        importlib.import_module("ptx2llvm.inline_asm")


def _may_mislead(passes: list[Pass]) -> bool:
    """Whether clang might have said something else without precompiled leading headers."""
    if any(each.misleads() for each in passes):
        return True
    if not passes[0].headers:
        return False
    # They forget the error of a call to host code, which waits until device code reaches it.
    from nvcc_compat.ir import libm

    with Context() as context:
        device = context.read_bitcode(passes[0].output.read_bytes(), lazily=True)
        called = map(values.name, filter(c.IsDeclaration, device.functions()))
        return not all(_DEVICE_LIBRARY.match(name) or libm.has(name) for name in called)


class CudaFile:
    """A CUDA source on its way to `output`."""

    def __init__(self, job: Job, source: str, output: str) -> None:
        self._job, self._source, self._output = job, source, output
        self._stem = Path(source).stem
        self._unit = clang.unit_id(job, source, output)
        self._device, self._host = clang.sides(job, source)
        self._running = contextlib.ExitStack()
        self._crossings: dict[str, list[Crossing]] = {}
        self._hints: list[str] = []

    def _start(
        self, side: clang.Side, suffix: str, *action: str, source: str = "", hasty: bool = False
    ) -> Pass:
        arguments = [f"-cuid={self._unit}", *action]
        started = Pass(self._job, side, source or self._source, arguments, suffix, hasty=hasty)
        return self._running.enter_context(started)

    def preprocess(self) -> tuple[Path, list[Path]]:
        """The device side's text, and under -M and its kin each side's dependency listing."""
        with self._running:
            device, host = (self._start(side, ".ii", "-E") for side in (self._device, self._host))
            frontend.report([device, host] if dependencies.wanted(self._job) else [device])
            if host.succeeds() and not self._job.options.dry_run:
                dependencies.mark_host_side(device.output, host.output)
        return device.output, [device.listing, host.listing]

    def compile(self) -> Path | bytes:
        """An object, or the device code in the form that the phase asks for."""
        job, options = self._job, self._job.options
        with self._running:
            passes = self._accepted()
            if options.dry_run:
                return job.temporary(f"{self._stem}.o")
            context = self._running.enter_context(Context())
            device, *host = self._modules(context, passes)
            result = self._object(device, host[0]) if host else self._device_file(device)
            dependencies.write_beside(
                job, self._source, self._output, [each.listing for each in passes]
            )
            return result

    def device_module(self, context: Context) -> tuple[Module, Path]:
        """The device side's pruned module, and its dependency listing."""
        with self._running:
            passes = self._accepted()
            return self._modules(context, passes)[0], passes[0].listing

    def _accepted(self) -> list[Pass]:
        """Parse, with repairs if need be, and print the diagnostics."""
        passes = self._parse(hasty=True)
        _load_later_stages(passes)
        from nvcc_compat import device_code

        if all(each.succeeds() for each in passes) and _may_mislead(passes):
            passes = self._parse()
        if not all(each.succeeds() for each in passes):
            passes = self._repair(passes)
        frontend.report(passes, self._hints)
        device_code.announce(self._job)
        return passes

    def _modules(self, context: Context, passes: list[Pass]) -> list[Module]:
        from nvcc_compat.ir import portable

        modules = [self._read(context, each) for each in passes]
        portable.prune(modules[0], self._job.options)
        return modules

    def _parse(self, *extra: str, hasty: bool = False) -> list[Pass]:
        """Start clang on the device side, and on the host side if an object is wanted."""
        sides = [self._device]
        if self._job.options.phase >= Phase.COMPILE:
            sides.append(self._host)
        return [
            self._start(side, ".bc", *_BITCODE[side.name], *extra, hasty=hasty) for side in sides
        ]

    def _repair(self, passes: list[Pass]) -> list[Pass]:
        """Parse again, for as long as the dialect's repairs find something to do."""
        from nvcc_compat.dialect import advice, repairing, sources

        overlay = sources.Overlay(self._job.temporary)
        is_hasty = True
        for _ in range(MAX_REPAIR_ROUNDS):
            rejected = [each.parsing() for each in passes if not each.succeeds()]
            if not rejected:
                return passes
            parses = repairing.parse_sides(overlay, self._source, rejected)
            if not repairing.mend(overlay, parses):
                break
            passes, is_hasty = self._parse(*overlay.arguments), False
        else:
            return passes
        has_groups = any(parse.includes(frontend.GROUPS_HEADER) for parse in parses)
        if is_hasty and (has_groups or any(each.headers for each in passes)):
            passes = self._parse()
        by_side = {parse.side: parse for parse in parses}
        for index, rejection in enumerate(passes):
            if not rejection.succeeds() and (parse := by_side.get(rejection.side.name)):
                passes[index] = self._tolerate(rejection, parse, overlay)
        failed = [each.side.name for each in passes if not each.succeeds()]
        self._hints = advice.hints(parse for parse in parses if parse.side in failed)
        return passes

    def _tolerate(self, rejection: Pass, parse: "Parse", repaired: "Overlay") -> Pass:
        """Compile a side whose only errors are calls across spaces. See `dialect.crossings`."""
        from nvcc_compat.dialect import crossings

        if (found := crossings.tolerated(parse)) is None:
            return rejection
        side = rejection.side
        overlay = repaired.with_edits(crossings.lenient_callers(parse)).arguments
        header = self._start(side, ".pch", *_PRECOMPILE, *overlay)
        if not header.succeeds():
            return header
        self._crossings[side.name] = found
        for warning in dict.fromkeys(f"{x.place}: {x}" for x in found if not x.is_expected):
            self._job.warn(f"{warning}; the program stops if it gets there")
        sequel = self._job.temporary(self._source)
        sequel.write_text(crossings.sequel(parse), encoding="utf-8")
        # Templates are told apart by their lines.
        if any(not each.symbol for each in found):
            side = side._replace(arguments=["-gline-tables-only", *side.arguments])
        action = [*_BITCODE[side.name], *overlay, "-include-pch", str(header.output)]
        code = self._start(side, ".bc", *action, source=str(sequel))
        code.continue_from(header)
        return code

    def _read(self, context: Context, finished: Pass) -> Module:
        module = context.read_bitcode(finished.output.read_bytes())
        if found := self._crossings.get(finished.side.name):
            from nvcc_compat.ir import crossings

            crossings.trap(Builder(module), found)
        return module

    def fat_binary(self, module: Module) -> fatbin.FatBinary:
        """Finish a pruned module, which this changes."""
        from nvcc_compat import device_code
        from nvcc_compat.ir import portable

        job = self._job
        portable.make_portable(module, job.options)
        portable.set_unit(module, self._unit)
        job.keep_ir(module, f"{self._stem}.device.ll")
        if job.options.relocatable:
            return fatbin.FatBinary([], module.bitcode())
        return device_code.finish(job, module, self._stem)

    def _device_file(self, module: Module) -> Path | bytes:
        from nvcc_compat.ir import statics

        job = self._job
        if not job.options.relocatable:
            statics.name_plainly(module)
        if job.options.phase == Phase.PTX:
            from nvcc_compat import ptx_output

            return ptx_output.write(job, module)
        return fatbin.pack(self.fat_binary(module))

    def _object(self, device: Module, host: Module) -> Path:
        from kermes import objectfile
        from nvcc_compat.ir import host as host_ir
        from nvcc_compat.ir import managed, variables

        job, ir = self._job, Builder(host)
        managed.give_host_storage(ir, managed.initial_values(device))
        variables.share_constants(device, host)
        if not job.options.relocatable:
            variables.hide_library_constants(device, host)
        openmp.adapt(host, job.toolkit, self._source)
        host_ir.register_first(ir)
        host_ir.require_our_runtime(ir)
        host_ir.name_after_unit(ir, self._unit)
        section = host_ir.leave_room_for_fat_binary(ir)
        job.keep_ir(host, f"{self._stem}.host.ll")

        bitcode, output = job.temporary(f"{self._stem}.bc"), job.temporary(f"{self._stem}.o")
        bitcode.write_bytes(host.bitcode())
        with job.running([*clang.host_back_end(job), bitcode, "-o", output]):
            binary = fatbin.pack(self.fat_binary(device))
        job.keep(binary, f"{self._stem}.fatbin")
        if section:
            output.write_bytes(objectfile.with_section(output.read_bytes(), section, binary))
        return output
