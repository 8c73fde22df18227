"""C and C++ sources, which go to the host compiler."""

import re
from pathlib import Path

from nvcc_compat import dependencies, search_paths
from nvcc_compat.job import Job

_NAMES_FILES_AFTER_OUTPUT = re.compile(r"-*coverage|-f(profile|test-coverage|stack-usage)|-gsplit")


class HostFile:
    """A source in `language` on its way to `output`."""

    def __init__(self, job: Job, source: str, output: str, language: str) -> None:
        self._job, self._source, self._output, self._language = job, source, output, language

    def preprocess(self) -> tuple[Path, list[Path]]:
        """The preprocessed text, and the dependency listing."""
        return self._run("-E", ".i")

    def compile(self) -> Path:
        """An object."""
        result, listings = self._run("-c", ".o")
        dependencies.write_beside(self._job, self._source, self._output, listings)
        return result

    def _run(self, action: str, suffix: str) -> tuple[Path, list[Path]]:
        job, options = self._job, self._job.options
        result = job.temporary(Path(self._source).stem + suffix)
        listing = result.with_name("dependencies")
        if (
            action == "-c"
            and self._output.endswith(".o")
            and any(map(_NAMES_FILES_AFTER_OUTPUT.match, options.host_args))
        ):
            result = Path(self._output)
        cxx_only = ("-std=", "-ftemplate") if self._language == "c" else ()
        command = [
            *(job.host.path, action, "-x", self._language, *search_paths.VERSION_MACROS),
            f"-D__CUDA_ARCH_LIST__={job.architecture * 10}",
            *(word for word in options.language_args if not word.startswith(cxx_only)),
            *options.host_args,
            *search_paths.preprocessor_args(job),
        ]
        if dependencies.wanted(job):
            command += dependencies.request(listing, system=options.system_dependencies)
        job.run([*command, self._source, "-o", result])
        return result, [listing]
