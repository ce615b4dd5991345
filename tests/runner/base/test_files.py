from pathlib import Path

from runner.base.files import file_inside


def test_a_file_is_found_only_inside_its_folder_however_that_is_named(tmp_path, monkeypatch):
    for name in ("run", "run-2"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "a.json").touch()
    (tmp_path / "alias").symlink_to("run")
    for name, target in {"in": "a.json", "out": "../run-2/a.json", "loop": "loop"}.items():
        (tmp_path / "run" / name).symlink_to(target)
    monkeypatch.chdir(tmp_path)
    for folder in (tmp_path / "run", tmp_path / "alias", Path("run")):
        assert file_inside(folder, "a.json") == file_inside(folder, "in") == tmp_path.resolve() / "run/a.json"
        others = ("out", "../run-2/a.json", "loop", "loop/../out", "absent", ".", "a\0")
        assert [name for name in others if file_inside(folder, name)] == []
