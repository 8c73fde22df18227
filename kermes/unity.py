"""Groups C++ files that can be compiled as one, which shares the cost of headers and templates.

A file must mean the same in a group as alone. So it joins no group where an earlier file has a
macro or a private name that it mentions, or a `using namespace` that it lacks.
The files are formatted by clang-format: what a namespace declares starts in the first column.
"""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

LARGEST_GROUP = 100_000
"""In bytes of source. Smaller groups keep more cores busy, and are quicker to build again."""

_NOT_CODE = re.compile(r'//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"|\'(?:\\.|[^\'\\\n])\'', re.DOTALL)
_PRIVATE = re.compile(r"^namespace \{$.*?^\}  // namespace$|^static .*?$", re.MULTILINE | re.DOTALL)
_HEAD = re.compile(r"^(?!template )[A-Za-z_\[].*", re.MULTILINE)
_DECLARED = re.compile(r"(?<![\w:])([A-Za-z_]\w*)(?=\s*(?:[(={;,\[]|:(?!:)|$))")
_INSIDE = re.compile(r"(?<=\()[^()]*(?:\)|$)|(?<=<)[^<>]*>|(?<==)[^,]*|(?<=\{).*")
_UNQUALIFIED = re.compile(r"(?<![\w.])(?<!->)(?<!std::)[A-Za-z_]\w*")
_LISTED = re.compile(r"^enum (?!class)[^{;]*\{([^}]*)|^using ([^=;]*);", re.MULTILINE)
_KEYWORDS = {"namespace", "const", "public", "private", "decltype", "sizeof", "static_assert"}


class _File:
    def __init__(self, path: Path) -> None:
        text = path.read_text(encoding="utf-8")
        code = _NOT_CODE.sub("", text)
        self.path = path
        # A pragma would hold for the files that follow, so it fills the group.
        self.size = LARGEST_GROUP if "#pragma" in code else len(text)
        self.words = set(re.findall(r"\w+", code))
        self.unqualified = set(_UNQUALIFIED.findall(code))
        self.namespaces = set(re.findall(r"^using namespace (.*);", code, re.MULTILINE))
        defined, undefined = (re.findall(rf"#{verb} (\w+)", code) for verb in ("define", "undef"))
        self.macros = set(defined) - set(undefined)
        self.private = set(_private_names(text)) - _KEYWORDS

    def may_follow(self, earlier: "_File") -> bool:
        return (
            self.words.isdisjoint(earlier.macros)
            and self.unqualified.isdisjoint(earlier.private)
            and self.namespaces >= earlier.namespaces
        )


def _private_names(text: str) -> Iterator[str]:
    for stretch in _PRIVATE.findall(text):
        code = _NOT_CODE.sub("", stretch)
        for head in _HEAD.findall(code):
            yield from _DECLARED.findall(_INSIDE.sub("", head))
        for enumerators, used in _LISTED.findall(code):
            yield from re.findall(r"(\w+)\s*(?:[=,]|$)", enumerators or used)


def groups(sources: Iterable[Path]) -> list[list[Path]]:
    """The files in groups, of which the largest comes first."""
    found: list[list[_File]] = []
    for file in sorted(map(_File, sources), key=lambda file: len(file.namespaces)):
        for group in found:
            if _size(group) + file.size <= LARGEST_GROUP and all(map(file.may_follow, group)):
                group.append(file)
                break
        else:
            found.append([file])
    return [[file.path for file in group] for group in sorted(found, key=_size, reverse=True)]


def _size(group: list[_File]) -> int:
    return sum(file.size for file in group)
