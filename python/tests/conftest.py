import tempfile
from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    """Runs each test in a folder with three versions of a dataset, and fails it if a temporary file is left."""
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    monkeypatch.setenv("TMPDIR", str(scratch))
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    monkeypatch.chdir(tmp_path)
    Path("old.csv").write_text("id,city,price\n1,Oslo,1.5\n2,Rome,\n3,Rome,2.5\n")
    Path("wider.csv").write_text("id,city,price,tax\n1,Oslo,1.5,7\n2,Rome,,8\n3,Rome,2.5,9\n")
    Path("narrower.csv").write_text("id,city\n1,Oslo\n2,Rome\n3,Rome\n")
    yield scratch
    assert list(scratch.iterdir()) == []
