import shutil

from tests.sites import contents


def test_a_new_site_is_valid(site):
    assert set(contents(site.root)) == {
        ".gitignore",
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
