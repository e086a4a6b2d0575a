import pytest

from stallwise.runtime.cache import cached_folder
from stallwise.runtime.errors import UserError


@pytest.mark.parametrize(
    "damage", [lambda file: file.unlink(), lambda file: file.write_text("{"), lambda file: file.write_bytes(b"\xff")]
)
@pytest.mark.parametrize("name", ["bin/program", ".finished"])
def test_a_damaged_folder_is_made_again(tmp_path, monkeypatch, damage, name):
    monkeypatch.setenv("STALLWISE_CACHE", str(tmp_path))
    fills = []

    def fill(folder):
        fills.append(folder)
        (folder / "bin").mkdir()
        (folder / "bin/program").write_text("whole")

    cached_folder("tool", "1", fill)
    damage(cached_folder("tool", "1", fill) / name)
    assert len(fills) == 1
    assert (cached_folder("tool", "1", fill) / "bin/program").read_text() == "whole"
    assert len(fills) == 2


def test_a_cache_that_cannot_be_written_names_its_variable(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("STALLWISE_CACHE", str(tmp_path / "file/cache"))
    with pytest.raises(UserError, match="Set STALLWISE_CACHE"):
        cached_folder("tool", "1", print)
