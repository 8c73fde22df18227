"""Settings for glibc's allocator, which a process reads as it starts.

clang and LLVM chase pointers through a heap that only grows, and are quicker on huge pages.
A glibc older than 2.35, or a kernel without transparent huge pages, passes over that setting.
"""

import os
from collections.abc import Mapping

VARIABLE = "GLIBC_TUNABLES"
_SETTINGS = {
    "hugetlb": 1,
    "top_pad": 64 << 20,  # a thread's heap gets huge pages only for what it starts with
    "mmap_threshold": 32 << 20,
    "tcache_count": 1000,
}
PREFIX = "".join(f"glibc.malloc.{name}={value}:" for name, value in _SETTINGS.items())
"""Goes before the user's own settings, which therefore win."""


def tune_children() -> None:
    """Give the settings to every process that this one starts."""
    os.environ[VARIABLE] = PREFIX + os.environ.get(VARIABLE, "").removeprefix(PREFIX)


def users_environment() -> Mapping[str, str]:
    """The environment without the settings."""
    environment = dict(os.environ)
    if theirs := environment.pop(VARIABLE, "").removeprefix(PREFIX):
        environment[VARIABLE] = theirs
    return environment
