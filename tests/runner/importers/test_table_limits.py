"""A table at a limit is read, and one past it is refused. The limits are lowered to keep the files small."""

import pytest

from bench.table_files import (
    as_csv,
    as_json,
    as_json_lines,
    as_workbook,
    episodes,
    sparse_ods,
    sparse_xlsb,
    sparse_xlsx,
    workbook,
)
from runner.base import cells, tables, yaml_files
from runner.base.problems import InputError
from runner.importers import table
from runner.importers.base import Options
from runner.importers.table import runs, unpacking
from tests.runner.importers.converting import whole_run

WRITERS = {"csv": as_csv, "json": as_json, "jsonl": as_json_lines, "xlsx": as_workbook}


def read(path, data):
    path.write_bytes(data)
    return [whole_run(own) for own in table.convert(path, path.name, Options(benchmark="b"), [])]


@pytest.mark.parametrize("kind", WRITERS)
@pytest.mark.parametrize(
    ("module", "limit", "size", "words"),
    [
        (cells, "MOST_ROWS", 24, "23 rows"),
        (cells, "MOST_COLUMNS", 8, "7 columns"),
        (cells, "MOST_CELLS", 192, "191 cells"),
        (runs, "MOST_TASKS", 4, "3 tasks"),
        (runs, "MOST_RUNS", 6, "5 runs"),
        (runs, "MOST_OF_A_RUN", 4, "3 episodes in one run"),
        (runs, "MOST_RUNS_OF_AN_ENTRY", 3, "2 runs of one entry"),
        (runs, "MOST_OF_AN_ENTRY", 12, "11 episodes of one entry"),
        (runs, "MOST_VALUES_OF_AN_ENTRY", 60, "59 values of one entry"),
    ],
)
def test_each_limit(tmp_path, monkeypatch, kind, module, limit, size, words):
    path, data = tmp_path / f"t.{kind}", WRITERS[kind](episodes(2, 3, 4))
    monkeypatch.setattr(module, limit, size)
    assert [len(run.episodes) for run in read(path, data)] == [4] * 6
    monkeypatch.setattr(module, limit, size - 1)
    with pytest.raises(InputError) as refusal:
        read(path, data)
    assert words in refusal.value.problems[0].cause


@pytest.mark.parametrize(
    ("cell", "words"),
    [(b"x" * 30_000, "a line"), (b'"%s"' % (b"x\n" * 15_000), "a cell")],
    ids=["line", "cell"],
)
def test_a_long_text_is_refused(tmp_path, monkeypatch, cell, words):
    monkeypatch.setattr(tables, "LONGEST_TEXT", 20_000)
    with pytest.raises(InputError) as refusal:
        read(tmp_path / "t.csv", b"model,task,score,log\nm,t,1," + cell)
    assert f"{words} of more than 20,000 characters" in refusal.value.problems[0].cause


@pytest.mark.parametrize("end", [b"\n", b"\r\n", b"\r"])
def test_lines_are_counted_across_the_pieces_of_a_long_file(tmp_path, end):
    data = as_csv(episodes(1, 1, 3_000, amounts=False)) + b"\nm0,0,last,oops"
    with pytest.raises(InputError) as refusal:
        read(tmp_path / "t.csv", data.replace(b"\n", end))
    assert refusal.value.problems[0].place == "line 3002, score"


def test_a_small_workbook_that_would_fill_the_memory_is_refused(tmp_path):
    far = workbook('<row><c r="A1"><v>1</v></c></row><row r="900000"><c r="CV900000"><v>1</v></c></row>')
    shared = workbook('<row><c t="s"><v>0</v></c></row>' * 7_000, f"<si><t>{'x' * 30_000}</t></si>")
    for data, words in ((far, "10,000,000 cells, in 100 columns"), (shared, "more than 200 MB")):
        with pytest.raises(InputError) as refusal:
            read(tmp_path / "t.xlsx", data)
        assert words in refusal.value.problems[0].cause


@pytest.mark.parametrize(
    ("kind", "sparse"), [("xlsx", sparse_xlsx), ("xlsb", sparse_xlsb), ("ods", sparse_ods)]
)
def test_a_far_cell_is_refused_before_its_sheet_fills_the_memory(tmp_path, monkeypatch, kind, sparse):
    monkeypatch.setattr(unpacking, "MAX_MEMORY_BYTES", 20_000_000)
    for rows, cause in (
        (9, "holds no table of results"),
        (900_000, "takes more than 20 MB of memory to read"),
    ):
        with pytest.raises(InputError) as refusal:
            read(tmp_path / f"t.{kind}", sparse(rows, 20))
        assert refusal.value.problems[0].cause == cause


def test_a_benchmarks_file_can_list_the_tasks_of_the_largest_run(tmp_path, monkeypatch):
    monkeypatch.setattr(yaml_files, "MAX_VALUES", yaml_files.MAX_VALUES // 100)
    listed = {"tasks": [{"name": f"t{number}"} for number in range(runs.MOST_OF_A_RUN // 100)]}
    assert yaml_files.read_yaml(tmp_path, yaml_files.dump_yaml(listed)) == listed
