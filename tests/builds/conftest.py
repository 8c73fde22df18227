import pytest

from tests.builds.shell import Shell


@pytest.fixture
def shell(tmp_path):
    return Shell(tmp_path)
