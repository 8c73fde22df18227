"""The nvcc command: takes each input through the phases that the flags ask for."""

import re
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from kermes import allocator
from nvcc_compat import command_line, dependencies, diagnostics, linking, record
from nvcc_compat.host_file import HostFile
from nvcc_compat.job import Job
from nvcc_compat.options import Options, Phase

if TYPE_CHECKING:
    from nvcc_compat.cuda_file import CudaFile

LANGUAGES = {".cu": "cu", ".c": "c", ".cc": "c++", ".cpp": "c++", ".cxx": "c++", ".C": "c++"}
_LINKER_INPUT = re.compile(r"\.(o|obj|a|lib|lo|so(\.\d+)*)$")
_HOST_QUERY = re.compile(r"--version|-dump(version|fullversion|machine)|--?print-[\w=.+-]+")
_SUFFIXES = {Phase.PTX: ".ptx", Phase.CUBIN: ".cubin", Phase.FATBIN: ".fatbin"}
_DEFAULT_OUTPUTS = {Phase.DEVICE_LINK: "a_dlink", Phase.LIBRARY: "a.a"}


def main(arguments: Sequence[str], toolkit: Path) -> int:
    """Run nvcc, and return its exit status."""
    options = command_line.parse(arguments)
    if options.query:
        from nvcc_compat import queries

        print(queries.answer(options.query))
        status = 0
    else:
        status = build(options, toolkit)
    if not status and not options.dry_run:
        record.write()
    return status


def build(options: Options, toolkit: Path) -> int:
    """Make what the options ask for. Under -run, return the program's exit status."""
    with tempfile.TemporaryDirectory(prefix="kermes-") as scratch:
        if "-" in options.inputs:
            options = _save_standard_input(options, Path(scratch, "stdin"))
        job = Job(options, toolkit, Path(scratch))
        if options.verbose:
            _print_settings(toolkit)
        if any(map(_HOST_QUERY.fullmatch, options.host_args)):
            # Build systems identify the host compiler so, with a source that need not exist.
            job.run([job.host.path, *options.host_args])
            return 0
        sources = _check_inputs(options)
        if options.phase <= Phase.PREPROCESS:
            _preprocess(job, sources)
        elif options.phase <= Phase.COMPILE and Phase.DEVICE_LINK not in options.phases:
            _compile_each(job, sources)
        else:
            output = _combine(job, sources)
            if options.phase == Phase.RUN:
                return _run_program(job, output)
    return 0


def _save_standard_input(options: Options, copy: Path) -> Options:
    """Both sides of a file have to read it."""
    if not options.language:
        raise diagnostics.UNKNOWN_INPUT(path="-")
    copy.write_bytes(b'#line 1 "<stdin>"\n' + sys.stdin.buffer.read())
    return options._replace(
        inputs=tuple(str(copy) if path == "-" else path for path in options.inputs),
        include_folders=(".", *options.include_folders),
    )


def _print_settings(toolkit: Path) -> None:
    """The lines from which CMake and others learn where the toolkit is."""
    settings = {
        "_HERE_": toolkit / "bin",
        "TOP": toolkit,
        "NVVMIR_LIBRARY_DIR": toolkit / "nvvm" / "libdevice",
        "PATH": toolkit / "bin",
        "INCLUDES": f'"-I{toolkit / "include"}"',
        "LIBRARIES": f'  "-L{toolkit / "lib64"}"',
    }
    for name, value in settings.items():
        print(f"#$ {name}={value}", file=sys.stderr)


def _check_inputs(options: Options) -> dict[str, str]:
    """The language of each input that is a source."""
    if not options.inputs:
        raise diagnostics.NO_INPUT()
    sources = {}
    for path in options.inputs:
        if not _LINKER_INPUT.search(path):
            language = options.language or LANGUAGES.get(Path(path).suffix)
            if not language:
                raise diagnostics.UNKNOWN_INPUT(path=path)
            sources[path] = language
        if options.dry_run:
            continue
        try:
            Path(path).open("rb").close()
        except OSError as failure:
            raise diagnostics.MISSING_FILE(path=path, reason=failure.strerror) from None
        if options.output and Path(options.output).exists() and Path(path).samefile(options.output):
            raise diagnostics.CONFLICT(problem=f"the output would replace the input '{path}'")
    return sources


def _open(job: Job, source: str, language: str, output: str) -> "CudaFile | HostFile":
    if language == "cu":
        from nvcc_compat.cuda_file import CudaFile

        return CudaFile(job, source, output)
    return HostFile(job, source, output, language)


def _named_after(job: Job, source: str, suffix: str) -> str:
    return str(Path(job.options.output_folder, Path(source).stem + suffix))


def _preprocess(job: Job, sources: dict[str, str]) -> None:
    options, pieces = job.options, []
    for source, language in sources.items():
        target = _named_after(job, source, ".o")
        text, listings = _open(job, source, language, target).preprocess()
        if options.phase == Phase.DEPENDENCIES:
            pieces.append(dependencies.rule(job, source, target, listings))
        elif not options.dry_run:
            pieces.append(text.read_bytes())
            dependencies.write_beside(job, source, options.output or target, listings)
    rule_file = options.dependency_file if options.phase == Phase.DEPENDENCIES else None
    job.publish(b"".join(pieces), rule_file or options.output or "-")


def _compile_each(job: Job, sources: dict[str, str]) -> None:
    phase = job.options.phase
    if job.options.output and len(sources) > 1:
        raise diagnostics.CONFLICT(problem="-o names one file, but each source makes its own")
    if not sources or (phase != Phase.COMPILE and set(sources.values()) != {"cu"}):
        needed = "a source file" if phase == Phase.COMPILE else "CUDA sources"
        raise diagnostics.CONFLICT(problem=f"this phase needs {needed}")
    for source, language in sources.items():
        output = job.options.output or _named_after(job, source, _SUFFIXES.get(phase, ".o"))
        job.publish(_open(job, source, language, output).compile(), output)


def _combine(job: Job, sources: dict[str, str]) -> str:
    """Compile the sources and join them with the other inputs. Returns the result's path."""
    options = job.options
    phase = Phase.DEVICE_LINK if Phase.DEVICE_LINK in options.phases else options.phase
    default = _DEFAULT_OUTPUTS.get(phase, "a.out")
    if phase == Phase.DEVICE_LINK:
        default += _SUFFIXES.get(options.phase, ".o")
    output = options.output or str(Path(options.output_folder, default))

    compiling = job.with_options(options._replace(phases=(Phase.COMPILE,)))
    inputs = []
    for path in options.inputs:
        made = _open(compiling, path, sources[path], output).compile() if path in sources else path
        assert not isinstance(made, bytes)
        inputs.append(Path(made))
    if phase == Phase.LIBRARY:
        linking.archive(job, inputs, output)
    elif phase == Phase.DEVICE_LINK:
        job.publish(linking.device_link(job, inputs, Path(output).stem) or b"", output)
    else:
        linking.link(job, inputs, output)
    return output


def _run_program(job: Job, program: str) -> int:
    command = [str(Path(program).absolute()), *job.options.run_args]
    job.announce(command)
    if job.options.dry_run:
        return 0
    status = subprocess.run(command, env=allocator.users_environment()).returncode
    return status if status >= 0 else 128 - status
