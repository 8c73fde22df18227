"""The AMD GPUs of this machine, as the kernel's driver lists them."""

from pathlib import Path

TOPOLOGY = Path("/sys/class/kfd/kfd/topology/nodes")


def gpus() -> list[str]:
    """The target name of each GPU, such as `gfx942`."""
    names = []
    for path in sorted(TOPOLOGY.glob("*/properties")):
        try:
            words = path.read_text().split()
        except OSError:  # a GPU that this container or job was not given
            continue
        facts = dict(zip(words[::2], words[1::2], strict=False))
        if version := int(facts.get("gfx_target_version", 0)):
            names.append(f"gfx{version // 10000}{version // 100 % 100:x}{version % 100:x}")
    return names
