"""What the registry declares, against LLVM's verifier, the docs and NVIDIA's ptxas."""

import itertools
import re

import pytest

from ptx2llvm import instructions, reference, registry
from ptx2llvm.diagnostics import Fault
from tests import harness
from tests.ptx import batch, spelling


def every_form(limit):
    return [pair for family in instructions.FAMILIES for pair in batch.forms_of(family, limit)]


def test_forms_are_found_by_their_spelling_and_give_valid_ir():
    pairs = every_form(24)
    for pattern, form in pairs:
        mnemonic, *modifiers = str(form).split(".")
        assert registry.find(mnemonic, tuple(modifiers))[0].pattern is pattern, form
    spelling.translate(
        spelling.REGISTERS + "\n".join(itertools.starmap(spelling.instruction, pairs))
    )


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("ld.global.relaxed.gpu.u32", "ld.relaxed.gpu.global.u32"),
        ("atom.add.release.gpu.u32", "atom.release.gpu.add.u32"),
        ("shfl.idx.sync.b32", "shfl.sync.idx.b32"),
        ("cvt.f32.s32.rn", "cvt.rn.f32.s32"),
    ],
)
def test_modifiers_come_in_any_order(written, meant):
    mnemonic, *modifiers = written.split(".")
    assert str(registry.find(mnemonic, tuple(modifiers))[1]) == meant


def test_the_manual_page_lists_what_is_declared():
    page = (harness.ROOT / "docs" / "ptx.md").read_text()
    assert page.endswith(reference.markdown()), "run: python -m ptx2llvm.reference docs/ptx.md"


def refused_by_ptxas(lines, target, folder):
    """The lines that ptxas reports an error in."""
    ptxas = harness.nvidia_tool("ptxas") or pytest.skip("NVIDIA's toolkit is not installed")
    head = f".version 8.8\n.target {target}\n.address_size 64\n.entry k() {{ {spelling.REGISTERS}\n"
    # With one certain error, ptxas stops before it generates code.
    (folder / "forms.ptx").write_text(head + "\n".join([*lines, "mul.u32 p0;", "}"]))
    report = harness.run(ptxas, f"-arch={target}", "forms.ptx", cwd=folder).stderr
    numbers = {int(number) - 5 for number in re.findall(r"line (\d+); error", report)}
    assert len(lines) in numbers, report
    return {lines[number] for number in numbers - {len(lines)}}


@pytest.mark.nvidia
def test_ptxas_accepts_every_form(tmp_path):
    # The forms without .sync ended with sm_60, which today's ptxas cannot target.
    pairs = [(p, f) for p, f in every_form(2000) if f.sync or f.mnemonic not in ("shfl", "vote")]
    lines = list(itertools.starmap(spelling.instruction, pairs))
    assert sorted(refused_by_ptxas(lines, "sm_100a", tmp_path))[:40] == []


@pytest.mark.nvidia
def test_ptxas_refuses_the_combinations_that_rules_exclude(tmp_path):
    lines = []
    for entry in itertools.chain(*registry.ENTRIES.values()):
        for form in itertools.islice(entry.pattern.forms(), 0, 30000 if entry.lower else 0):
            try:
                registry.find(form.mnemonic, tuple(str(form).split(".")[1:]))
            except Fault:
                lines.append(spelling.instruction(entry.pattern, form))
    assert sorted(set(lines) - refused_by_ptxas(lines, "sm_86", tmp_path))[:40] == []
