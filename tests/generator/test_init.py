import json
import shutil
from types import SimpleNamespace

import pytest

from generator import starter
from tests.sites import contents


def test_a_new_site_is_valid(site):
    assert set(contents(site.root)) - {".github/proofboard.txt"} == {
        ".gitattributes",
        ".github/pull_request_template.md",
        ".github/workflows/deploy.yml",
        ".github/workflows/validate.yml",
        ".gitignore",
        "CONTRIBUTING.md",
        "content/benchmarks/.gitkeep",
        "content/curation.yaml",
        "content/pages/methods.md",
        "content/prices.yaml",
        "content/site.yaml",
        "public/.gitkeep",
        "results/.gitkeep",
    }
    assert site.run("validate").stdout == "0 runs checked: 0 errors, 0 warnings.\n"


def test_init_keeps_what_is_there_and_restores_what_is_not(site):
    site.write("content/site.yaml", "title: Mine")
    before = contents(site.root)
    assert "nothing changed" in site.run("init").stdout
    (site.root / "content/prices.yaml").unlink()
    site.run("init")
    assert contents(site.root) == before


def test_init_takes_a_folder(site):
    assert f"-C '{site.root}/my board' import" in site.run("init", "my board").stderr
    assert (site.root / "my board/content/site.yaml").is_file()


def test_outside_a_site_the_remedy_is_init(site):
    shutil.rmtree(site.root / "content")
    for command in (["validate"], ["query", "select 1"], ["import", site.root]):
        assert "Start one with `proofboard init`" in site.run(*command, code=1).output


@pytest.mark.parametrize(
    ("installed", "expected"),
    [
        (
            {"url": "https://me:secret@example.org/a/b.git", "vcs_info": {"commit_id": "abc"}},
            "proofboard @ git+https://example.org/a/b.git@abc",
        ),
        (
            {"url": "ssh://git@example.org/a/b", "vcs_info": {"commit_id": "abc"}},
            "proofboard @ git+https://example.org/a/b@abc",
        ),
        ({"url": "file:///nowhere/proofboard.whl", "archive_info": {}}, None),
    ],
)
def test_workflows_install_from_where_this_copy_came(monkeypatch, installed, expected):
    record = SimpleNamespace(read_text=lambda name: json.dumps(installed))
    monkeypatch.setattr(starter, "distribution", lambda name: record)
    assert starter.own_requirement() == expected


def test_a_site_can_have_its_own_logo_and_colours(site):
    site.write("content/mark.png", b"picture")
    site.write(
        "content/site.yaml", {"logo": "mark.png", "colours": {"Accent": "#7A1F5C", "series-2": "123 abc"}}
    )
    site.run("build")
    assert 'src="static/logo.png"' in (site.public / "index.html").read_text()
    assert (site.public / "static/logo.png").read_bytes() == b"picture"
    style = (site.public / "static/site.css").read_text()
    assert "--accent: light-dark(#7a1f5c, " in style and "--series-1: light-dark(#123, #abc);" in style
    for text, words in (
        ("colours:\n  accent: #7a1f5c", "starts a comment"),
        ("colours: {accent: 'red; } body { display: none'}", "Quote one or two colours"),
        ("logo: ../.gitignore", "not a picture there"),
        ("logo: broken.svg", "content/broken.svg: is not well-formed SVG"),
    ):
        site.write("content/broken.svg", "<svg")
        site.write("content/site.yaml", text)
        assert words in site.run("validate", code=1).output
