import csv
import gzip
import html
import json
import re

import duckdb
import pytest

from generator.pages.downloads import files, meanings
from generator.site import open_site
from tests.sites import SiteFolder

TASKS = ["=1+1", 'é, "b"', *(f"t{n}" for n in range(98))]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    site = SiteFolder(tmp_path_factory.mktemp("downloads") / "site")
    site.add_benchmark(TASKS)
    site.add_run("one", {"agent": "@x"}, {task: n / 100 for n, task in enumerate(TASKS)})
    config = {"title": "R&D <b>", "url": "https://example.org/a&b", "authors": ["Ada", "Q and A"]}
    site.write("content/site.yaml", config | {"citation": {"doi": "https://doi.org/10.1/x"}})
    site.run("build")
    return site


def test_the_formats_hold_the_same_episodes_and_csv_no_formula(built):
    folder = built.public / "data"
    scores = {task: n / 100 for n, task in enumerate(TASKS)}
    assert {e["task"]: e["score"] for e in json.loads((folder / "episodes.json").read_bytes())} == scores
    assert dict(duckdb.sql(f"select task, score from '{folder}/episodes.parquet'").fetchall()) == scores
    rows = csv.DictReader((folder / "episodes.csv").read_text().splitlines())
    assert {row["task"]: float(row["score"]) for row in rows} == {"'=1+1": scores.pop("=1+1")} | scores
    assert '"\'@x"' in (folder / "entries.csv").read_text()


def test_the_page_cites_only_what_is_given_and_the_sitemap_leads_to_pages(built):
    page = (built.public / "data/index.html").read_text()
    assert "<p>Ada; Q and A. R&amp;D &lt;b&gt;. https://doi.org/10.1/x</p>" in page
    assert "author = {Ada and {Q and A}},\n  title = {{R\\&D <b>}},\n  doi" in html.unescape(page)
    assert "effects.csv" not in page
    paths = re.findall(r"<loc>https://example.org/a&amp;b/(.*?)<", (built.public / "sitemap.xml").read_text())
    assert "boards/demo/runs/one.html" in paths
    assert [path for path in paths if not (built.public / path).is_file()] == []


def test_long_tables_come_in_parts_and_every_column_is_explained(built, tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MOST_PLAIN_ROWS", 10)
    monkeypatch.setattr(files, "MOST_BYTES", 500)
    monkeypatch.setattr(files, "FORMATS", ["json"])
    with open_site(built.root, output=tmp_path) as site:
        site.database.compute()
        episodes = files.write_table(site.database, tmp_path, "episodes")
        for view in meanings.TABLES:
            assert meanings.explain(view, list(site.database.columns(view))).get("", ["run"]) == ["run"]
        with pytest.raises(duckdb.PermissionException):
            site.database.execute(f"COPY runs TO '{built.root}/runs.csv'")
    parts = [(tmp_path / "data" / file.name).read_bytes() for file in episodes.files["json"]]
    assert len(parts) > 1
    assert max(map(len, parts)) <= 500
    assert sorted(e["task"] for part in parts for e in json.loads(gzip.decompress(part))) == sorted(TASKS)
