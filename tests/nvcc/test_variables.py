"""Device variables that the host names."""

from tests import harness


def test_static_variables_in_relocatable_code(tmp_path):
    source = harness.CONFORMANCE / "compiler" / "constant_tables.cu"
    harness.assert_passes(harness.build(source, tmp_path / "program", "-rdc=true"))


def test_the_host_cannot_read_a_table_of_device_addresses(tmp_path):
    (tmp_path / "k.cu").write_text("""
        __device__ const char* const words[] = {"a", "b"};
        __global__ void k(char* p) { *p = *words[threadIdx.x]; }
        int main(int count, char**) { return *words[count]; }
    """)
    done = harness.nvcc("k.cu", cwd=tmp_path)
    assert done.returncode != 0
    assert "host code reads the device variable 'words'" in done.stderr
