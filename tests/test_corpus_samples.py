"""A sample passes only if it ended well and its own check says so."""

import os
import sys

import pytest

from corpus import frame, sample_list
from corpus.results import FAILED, PASSED, SKIPPED, TIMED_OUT
from corpus.sample_list import UNCHECKED, Sample

REPORT = "print('x' * 30000); print('kermes: error: use after free'); print('x' * 30000)"


@pytest.mark.parametrize(
    "code, check, expected",
    [
        ("print('Test passed')", "Test passed", PASSED),
        ("print('Test failed')", "Test passed", FAILED),
        ("print('Test passed'); exit(1)", "Test passed", FAILED),
        ("print('Test passed, 1 mismatch')", "Test passed", FAILED),
        ("pass", "status", PASSED),
        ("pass", "none", UNCHECKED),
        ("import os; os.abort()", "none", FAILED),
        ("exit(2)", "status", SKIPPED),
        ("print('Waiving this sample')", "status", SKIPPED),
        (REPORT, "status", FAILED),
        (REPORT.replace("kermes: error", "mismatch"), "status", FAILED),
        (REPORT.replace("kermes: error", "Waiving"), "status", SKIPPED),
        ("print('half a linekermes: error: use after free')", "status", FAILED),
        ("print('residual = -nan')", "status", FAILED),
        ("while True: pass", "none", TIMED_OUT),
    ],
)
def test_verdict(tmp_path, code, check, expected):
    sample = Sample("name", "core", check, wrong="mismatch")
    outcome = frame.run([sys.executable, "-Ic", code], tmp_path, os.environ, 1, sample.bad_signs)
    assert sample.verdict(sample_list.ending(outcome)) == expected


def test_a_program_that_only_waits_times_out(tmp_path, monkeypatch):
    monkeypatch.setattr(frame, "_WALL_TIME_FACTOR", 0.1)
    assert frame.run(["sleep", "600"], tmp_path, os.environ, limit=1).timed_out


def test_the_list_has_each_sample_once():
    samples = sample_list.read()
    assert len({sample.name for sample in samples}) == len(samples) == 110 + 39


@pytest.mark.parametrize(
    "row", ["a", "a check", "a check=none size=1", "a check='", "a check=(", "a check=a limit=b"]
)
def test_a_bad_row_is_named(tmp_path, row):
    (tmp_path / "list").write_text(f"[core]\n{row}\n")
    with pytest.raises(SystemExit, match="list:2: bad row"):
        sample_list.read(tmp_path / "list")


def test_a_table_replaces_only_its_own_place(tmp_path):
    page = tmp_path / "page.md"
    text = "<!-- table: a -->\nold\n<!-- end -->\nprose\n<!-- table: b -->\n{}\n<!-- end -->\n"
    page.write_text(text.format("old"))
    frame.write_table("b", frame.markdown(["Title"], [["x|y"]]), page)
    assert page.read_text() == text.format("| Title |\n| --- |\n| x\\|y |")
    with pytest.raises(SystemExit, match="no place"):
        frame.write_table("c", "", page)
