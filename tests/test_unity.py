"""Files that are compiled as one must mean what they mean alone."""

import ctypes

import pytest

from kermes import native, unity
from kermes.diagnostics import KermesError

EXPORT = 'extern "C" __attribute__((visibility("default")))'


def private(*lines):
    return "\n".join(["namespace {", *lines, "}  // namespace", ""])


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.setenv("KERMES_CACHE", str(tmp_path / "cache"))

    def write(*texts):
        paths = [tmp_path / f"{index}.cpp" for index in range(len(texts))]
        for path, text in zip(paths, texts, strict=True):
            path.write_text(text)
        return paths

    return write


@pytest.mark.parametrize(
    "first, second, together",
    [
        (private("int twice(int x) { return 2 * x; }"), "int f(int x) { return x; }", True),
        (private("int size() { return 1; }"), "int f(V v) { return v.size(); }  // size", True),
        (private("int twice(int x) { return 2 * x; }"), "int f() { return twice(1); }", False),
        (private("template <class T>", "T pick(T a,", "       T b);"), "int a = pick(1);", False),
        (private("constexpr int A = 1, B = 2;"), "int b = B;", False),
        (private("thread_local std::vector<int> stack;"), "int s = stack;", False),
        (private("struct Item : Base {", "};"), "Item item;", False),
        (private("using Lock = std::mutex;"), "Lock lock;", False),
        (private("enum Way { UP, DOWN };"), "int way = DOWN;", False),
        (private("enum Way {", "  UP,", "  DOWN", "};"), "int way = DOWN;", False),
        (private("using std::min, std::max;"), "int most = max(1, 2);", False),
        ("static int count;\n", "int f() { return count; }", False),
        ("#define SIZE 1\n", "int size = SIZE;", False),
        ("#define size 1\n", "int count = v.size;", False),
        ("#define SIZE 1\n#undef SIZE\n", "int size = SIZE;", True),
        ("using namespace a;\n", "using namespace b;\n", False),
        ("#pragma GCC visibility push(default)\n", "int f();", False),
    ],
)
def test_a_file_joins_only_those_that_cannot_change_its_meaning(files, first, second, together):
    assert len(unity.groups(files(first, second))) == (1 if together else 2)


def test_a_group_that_does_not_compile_is_built_file_by_file(files, tmp_path):
    (tmp_path / "value.h").write_text("inline int value = 1;\n")
    sources = files(
        f'#include "value.h"\n{EXPORT} int first() {{ return 1; }}\n',
        private("int value = 2;") + f"{EXPORT} int second() {{ return value; }}\n",
    )
    assert len(unity.groups(sources)) == 1
    native.shared_library(tmp_path / "both.so", native.grouped_objects(sources))
    library = ctypes.CDLL(tmp_path / "both.so")
    assert (library.first(), library.second()) == (1, 2)


def test_an_error_names_its_file(files):
    with pytest.raises(KermesError, match=r"0\.cpp:1:\d+: error"):
        native.grouped_objects(files("int a = b;\n", "int c;\n"))
