import os
import subprocess
import sysconfig

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

STEPS = {"first": 1, "second": 10}
CUDA = os.environ["CUDA_HOME"]


class BuildWithNvcc(build_ext):
    def build_extension(self, extension):
        name = extension.name
        flags = [f"-DNAME={name}", f"-DSTEP={STEPS[name]}", "-I", sysconfig.get_path("include")]
        output = ["-MD", "-c", "-o", f"{name}.o"]
        subprocess.run(
            [f"{CUDA}/bin/nvcc", "-Xcompiler=-fPIC", *flags, *output, "extension.cu"], check=True
        )
        extension.extra_objects = [f"{name}.o"]
        super().build_extension(extension)


linking = {"libraries": ["cudart_static"], "library_dirs": [f"{CUDA}/lib64"], "language": "c++"}
setup(
    name="steps",
    ext_modules=[Extension(name, [], **linking) for name in STEPS],
    cmdclass={"build_ext": BuildWithNvcc},
)
