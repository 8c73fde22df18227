"""The reference tables of docs/ptx.md. `python -m ptx2llvm.reference docs/ptx.md` updates them."""

import sys
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from kermes.status import Differs, Ignored, Status, Unsupported
from ptx2llvm.instructions import FAMILIES
from ptx2llvm.registry import ENTRIES
from ptx2llvm.special_registers import SPECIAL_REGISTERS

_MARKER = "<!-- The rest of this page is written by ptx2llvm/reference.py. -->\n"


def markdown() -> str:
    """Every instruction and special register, with its status."""
    entries = [entry for entries in ENTRIES.values() for entry in entries]
    sections = [_MARKER]
    for family in FAMILIES:
        rows = [
            (entry.text, f"{entry.lower.__doc__} {_remark(entry.status)}")
            for entry in entries
            if entry.lower and entry.lower.__module__ == family.__name__
        ]
        if rows:
            sections.append(_table(str(family.__doc__).rstrip("."), "Meaning", "<br>", rows))
    registers = [(name, _remark(r.status) or "Exact.") for name, r in SPECIAL_REGISTERS.items()]
    sections.append(_table("Special registers", "Status", " ", registers))
    refused = [(entry.text, _remark(entry.status)) for entry in entries if not entry.lower]
    sections.append(_table("Refused instructions", "Reason", " ", refused))
    return "\n".join(sections)


def _remark(status: Status) -> str:
    if isinstance(status, Differs):
        return f"Differs: {status.how}."
    if isinstance(status, Ignored | Unsupported):
        return f"{type(status).__name__}: {status.why}."
    return ""


def _table(title: str, column: str, separator: str, rows: Iterable[tuple[str, str]]) -> str:
    """Rows that say the same thing become one."""
    grouped = defaultdict(list)
    for spelling, description in rows:
        grouped[description.strip()].append("`{}`".format(spelling.replace("|", "\\|")))
    lines = [f"| {separator.join(spellings)} | {text} |\n" for text, spellings in grouped.items()]
    return f"### {title}\n\n| PTX | {column} |\n|---|---|\n{''.join(lines)}"


if __name__ == "__main__":
    page = Path(sys.argv[1])
    page.write_text(page.read_text().partition(_MARKER)[0] + markdown())
