"""A mnemonic counts as implemented only if the default tests run it and check what it did."""

import re
import sys

from ptx2llvm import mnemonics
from tests import harness
from tests.ptx import dry_run

FOLDER = harness.ROOT / "tests" / "ptx"
FAIL_THE_LAUNCH = {"trap", "brkpt"}
"""test_inline_asm.py checks these."""


def in_batches():
    command = ("-m", "pytest", "-qs", "-p", dry_run.__name__, FOLDER, "--ignore", __file__)
    output = harness.run(sys.executable, *command, cwd=harness.ROOT, check=True).stdout
    return set(re.findall(rf"^{dry_run.MARK}(\w+)", output, re.MULTILINE))


def in_programs():
    """What begins a PTX statement in the strings of the self-checking programs."""
    programs = [*FOLDER.glob("*.cu"), *(harness.CONFORMANCE / "ptx").glob("*.cu")]
    strings = [text for path in programs for text in re.findall(r'"(.*?)"', path.read_text())]
    statement = re.compile(r"(?:^|[;{]|: )\s*(?:@!?\w+ )?([a-z]\w+)[. ;]")
    return {mnemonic for text in strings for mnemonic in statement.findall(text)}


def test_every_implemented_mnemonic_has_its_values_checked():
    checked = in_batches() | in_programs() | FAIL_THE_LAUNCH
    assert sorted(set(mnemonics.implemented()) - checked) == []
