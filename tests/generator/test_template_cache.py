import jinja2
import pytest


@pytest.fixture
def build(site, tmp_path, monkeypatch):
    """Builds the site, and returns its home page and the names of the templates that were compiled."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    compiled, compile = [], jinja2.Environment.compile

    def noting(self, source, name, *rest):
        compiled.append(name)
        return compile(self, source, name, *rest)

    def build():
        compiled.clear()
        site.run("build")
        return (site.public / "index.html").read_text(), set(compiled)

    monkeypatch.setattr(jinja2.Environment, "compile", noting)
    return build


def test_only_our_own_templates_are_kept_and_a_damaged_one_is_compiled_again(site, build, tmp_path):
    page, compiled = build()
    assert "home.html" in compiled
    assert build() == (page, set())

    for file in (tmp_path / "cache/proofboard/templates").iterdir():
        file.write_bytes(file.read_bytes()[:30])
    assert build() == (page, compiled)

    site.write("templates/home.html", "Ours")
    assert build() == build() == ("Ours", {"home.html"})


def test_a_build_needs_no_cache_folder(build, tmp_path):
    (tmp_path / "cache").write_text("A file is in the folder's way.")
    page, compiled = build()
    assert build() == (page, compiled)
    assert "home.html" in compiled
