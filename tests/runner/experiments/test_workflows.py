import inspect
import json

import pytest

from runner.base.problems import InputError
from runner.experiments.suite import SHIPPED, read_description, read_references
from runner.experiments.workflows.tables import read_numbers
from runner.experiments.workflows.tasks import FAMILIES, WORKFLOWS
from runner.records.reference import read_reference
from tests.conftest import ROOT


@pytest.fixture(scope="module")
def shipped():
    return {name: table for suite in SHIPPED for name, table in read_references(SHIPPED[suite]).items()}


def largest_difference(a, b):
    return max(abs(x - y) for x, y in zip(a.utilities, b.utilities, strict=True))


def test_the_suites_are_large_enough(shipped):
    assert len(shipped) >= 36
    assert len({WORKFLOWS[name].source.title for name in shipped}) >= 30
    assert sum(len(table.truth) for table in shipped.values()) >= 1248


@pytest.mark.parametrize(("suite", "options"), [("workflows-4", 4), ("workflows-6", 6)])
def test_the_shipped_files_are_those_of_todays_workflows(suite, options):
    stored = read_references(SHIPPED[suite])
    expected = {n for n, task in WORKFLOWS.items() if task.suite == suite}
    assert set(stored) == expected
    assert {table.family for table in stored.values()} == {family.name for family in FAMILIES}
    for name, table in stored.items():
        task, public = WORKFLOWS[name], read_description(SHIPPED[suite], name)
        assert (table.options, table.inactive or {}) == (options, task.inactive)
        assert public["source_code"].endswith(inspect.getsource(task.family.pipeline))
        assert (public["credit"], public["licence"]) == (task.source.credit, task.source.licence)
        text = (SHIPPED[suite] / "benchmark/public/tasks" / f"{name}.json").read_text()
        assert "free_observations" not in text
        assert [u for u in table.utilities if len(str(u)) > 7 and str(u)[:7] in text] == []


def test_the_sites_own_tables_say_what_each_option_does(shipped):
    stored = [read_reference(path) for path in ROOT.glob("content/benchmarks/workflows-*/references/*.json")]
    assert {table.instance: table.factors for table in stored} == {n: t.factors for n, t in shipped.items()}


def test_options_are_described_in_the_order_of_the_parameters():
    for family in FAMILIES:
        assert list(inspect.signature(family.pipeline).parameters)[1:] == list(family.options)


def test_four_options_are_six_with_the_last_two_off(shipped):
    paired = [name for name in shipped if f"{name}__d6" in shipped]
    assert paired
    for name in paired:
        assert shipped[name].utilities == pytest.approx(shipped[f"{name}__d6"].utilities[::4], abs=1e-9)


def test_our_tables_equal_whatworkedbenchs(shipped, data):
    upstream = read_references(data / "whatworked")
    shared = shipped.keys() & upstream.keys()
    assert len(shared) >= 17
    assert [name for name in shared if shipped[name].family != upstream[name].family] == []
    assert [name for name in shared if largest_difference(shipped[name], upstream[name]) > 0.003] == []


@pytest.mark.parametrize("name", ["modechoice", "grunfeld", "wine", "nile", "coffee", "graph_karate"])
def test_a_packaged_source_gives_its_shipped_files(shipped, name):
    executed = WORKFLOWS[name].execute()
    assert largest_difference(executed.reference, shipped[name]) <= 0.003
    assert json.loads(json.dumps(executed.description)) == read_description(SHIPPED["workflows-4"], name)


@pytest.mark.parametrize(("name", "mask"), [("mitdb_101__d6", "110111"), ("cranfield__d6", "011100")])
def test_a_source_from_a_folder_gives_its_shipped_utility(shipped, data, name, mask):
    task = WORKFLOWS[name]
    loaded = task.source.load(*(data / "sources" / file for file in task.source.files))
    utility = task.family.pipeline(loaded, *(digit == "1" for digit in mask))
    assert utility == pytest.approx(shipped[name].truth[mask], abs=0.003)


@pytest.mark.parametrize(
    "text",
    ["1.5 2\n3\t4\n", "\ufeffa,b\r\n1.5,2\r\n3,4\r\n,\r\n", 'Title\n\n"a";"b"\n"1,5";2\n3;4', "1,5\t2\n3\t4"],
)
def test_a_table_reads_however_it_was_saved(tmp_path, text):
    (tmp_path / "t").write_bytes(text.encode())
    assert read_numbers(tmp_path / "t", 2, 2).tolist() == [[1.5, 2], [3, 4]]


@pytest.mark.parametrize(("text", "cause"), [("1 2\n3 nan", "line 2: is not a row"), ("1 2", "has 1 rows")])
def test_a_damaged_table_is_refused(tmp_path, text, cause):
    (tmp_path / "t").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_numbers(tmp_path / "t", 2, 2)
