import pytest

from treevo import read_table


@pytest.fixture
def read(tmp_path):
    """read_table on a file with this content."""

    def read(content, name="table.csv", **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, **options)

    return read
