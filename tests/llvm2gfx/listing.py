"""The machine code of small kernels, for what a CPU cannot show by running them."""

import re

from tests import harness


def disassemble(kernels, folder, targets=harness.SIMULATED, prologue=""):
    """Compile bodies that use `p`, `q` and `t`. Gives each one's instructions by (target, name)."""
    text = prologue + "".join(
        f'extern "C" __global__ void {name}(unsigned* p, unsigned* q) {{\n'
        f"unsigned t = threadIdx.x; {body}\n}}\n"
        for name, body in kernels.items()
    )
    (folder / "k.cu").write_text(text)
    harness.nvcc("-fatbin", f"-arch={','.join(targets)}", "k.cu", cwd=folder, check=True)
    listing = harness.kermes("inspect", "--disassemble", folder / "k.fatbin", check=True).stdout
    found, target, code = {}, None, []
    for line in listing.splitlines():
        if heading := re.match(r"  (gfx\w+) \(", line):
            target = heading[1]
        elif label := re.match(r"[0-9a-f]+ <(.*)>:", line):
            code = found[target, label[1]] = []
        elif line.startswith("\t"):
            code.append(" ".join(line.partition("//")[0].split()))
    return found
