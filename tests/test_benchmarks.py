"""The logic of `python -m benchmarks`. Nothing here is timed."""

import subprocess
import sys

import pytest

from benchmarks import __main__ as command
from benchmarks import compilers, compiling, costs, frame, programs
from benchmarks.costs import Cost
from benchmarks.frame import Goal, Report
from benchmarks.programs import HELD_OUT, TUNING, Program

PAGE = "a\n<!-- table: summary -->\nold\n<!-- end -->\nb\n<!-- table: t -->\n<!-- end -->\nc\n"


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("KERMES_HOME", str(tmp_path))
    return tmp_path


def report(value):
    made = Report(goals=[Goal("Speed", value, 2, at_least=True)])
    made.add_table("t", ["Name", "Count", "Time", "Other"], [["x", 3, 1.234, None]])
    return made


@pytest.mark.parametrize(
    "value, at_least, margin, verdict",
    [
        (4, True, 2, "met"),
        (2, True, 1, "met"),
        (1.999, True, 0.9995, "**missed**"),
        (4, False, 0.5, "**missed**"),
        (1, False, 2, "met"),
        (0, False, float("inf"), "met"),
        (None, True, None, "not measured"),
    ],
)
def test_a_figure_is_judged_against_its_target(value, at_least, margin, verdict):
    goal = Goal("Speed", value, 2, at_least)
    assert (goal.margin, goal.verdict) == (margin, verdict)


def test_a_miss_never_looks_like_its_target():
    figures = [Goal("Speed", value, 2, at_least=True).figure for value in (1.998, 2.002, None)]
    assert figures == ["1.998x", "2.00x", ""]


def test_speed_ups_need_every_file():
    results = {
        "a": {"kermes": Cost(1, 2), "nvcc": Cost(8, 8), "hipcc": Cost(3, 3)},
        "b": {"kermes": Cost(2, 2), "nvcc": Cost(1, 2)},
    }
    assert compiling.mean(results, "nvcc") == pytest.approx(2)
    assert compiling.mean(results, "nvcc", "cpu") == pytest.approx(2)
    assert compiling.worst(results, ["nvcc"]) == 0.5
    assert compiling.mean(results, "hipcc") is None
    assert compiling.worst(results, ["nvcc", "hipcc"]) is None
    assert compiling.mean({}, "nvcc") is None


def test_the_record_returns_what_was_kept(home):
    assert frame.kept("one") is None
    frame.keep("one", report(1.5))
    assert frame.kept("one") == report(1.5)
    frame.folder("one.json").write_text("[]")
    with pytest.raises(SystemExit, match="is damaged"):
        frame.kept("one")


def test_the_summary_waits_for_every_section(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(PAGE)
    command.write({"one": report(1.5), "two": None}, page)
    assert "| x | 3 | 1.23 |  |\n<!-- end -->\nc\n" in page.read_text()
    assert "\nold\n" in page.read_text()
    command.write({"one": report(1.5), "two": Report()}, page)
    assert "| Speed | 1.50x | at least 2x | **missed** |\n<!-- end -->\nb\n" in page.read_text()


def test_the_page_has_a_place_for_the_summary_and_the_chart():
    text = command.PAGE.read_text()
    assert "<!-- table: summary -->" in text
    assert f"]({command.PAGE.with_suffix('.svg').name})" in text


def test_missing_compilers_give_a_note(home, monkeypatch, capsys):
    monkeypatch.setenv("NVIDIA_CUDA_HOME", str(home))
    monkeypatch.setenv("PATH", str(home))
    for name in ("_nvidia_program", "hipcc_root"):
        monkeypatch.setattr(compilers, name, getattr(compilers, name).__wrapped__)
    small = Program(programs.OWN, "small.cu")
    assert [small.command(name, ["gfx1100"]) for name in compiling.RIVALS] == [None] * 3
    notes = capsys.readouterr().err
    assert "NVIDIA's nvcc is not at" in notes
    assert "Debian's hipcc is missing" in notes


def test_a_file_is_in_one_set_whatever_else_is_in_its_pool():
    pool = [Program(programs.THRUST, f"{number}.cu") for number in range(60)]
    tuning, held_out = (programs.in_order(pool, group) for group in (TUNING, HELD_OUT))
    assert sorted(tuning + held_out) == sorted(pool)
    assert programs.in_order(pool[:30], HELD_OUT) == [p for p in held_out if p in pool[:30]]


@pytest.mark.parametrize("kind", [programs.SAMPLES, programs.THRUST, programs.GGML])
def test_the_list_follows_the_rule(kind):
    for index, group in enumerate((TUNING, HELD_OUT)):
        files = programs.listed(kind, group)
        assert len(files) == sum(pool.counts[index] for pool in programs.POOLS if pool.kind == kind)
        assert set(programs.in_order(files, group)) == set(files)


def test_memory_is_that_of_all_processes_at_once():
    child = "import time; data = b'x' * 40_000_000; time.sleep(1)"
    parent = (
        "import subprocess, sys; data = b'x' * 40_000_000;"
        f"subprocess.run([sys.executable, '-c', {child!r}])"
    )
    assert 80e6 < costs.peak_bytes([sys.executable, "-c", parent]) < 130e6


@pytest.mark.parametrize("measure", [costs.timed, costs.peak_bytes])
def test_a_failed_command_gives_no_figure(measure):
    with pytest.raises(subprocess.CalledProcessError) as failure:
        measure(["sh", "-c", "echo broken >&2; exit 1"])
    assert failure.value.stderr == "broken\n"
