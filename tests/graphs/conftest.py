import pytest

import gnnlab


@pytest.fixture
def load(tmp_path):
    def from_files(files, **options):
        for name, content in files.items():
            (tmp_path / name).write_bytes(
                content if isinstance(content, bytes) else content.encode()
            )
        return gnnlab.load_graph([tmp_path / name for name in files], **options)

    return from_files
