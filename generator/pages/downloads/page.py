"""The Data page, and the sitemap."""

from html import escape
from urllib.parse import quote

from generator.analysis.boards import Board
from generator.pages.downloads import meanings
from generator.pages.downloads.files import FOLDER, FORMATS, VIEWS, write_table
from generator.render.output import Output
from generator.site import Site

PAGE = f"{FOLDER}/index.html"


def write(site: Site, boards: list[Board], output: Output) -> None:
    config = site.content.config
    cited = (config.title, config.authors, config.url or config.repository)
    tables = (
        output.prepared.get(("download", view)) or write_table(site.database, output.folder, view)
        for view in VIEWS
    )
    output.page(
        PAGE,
        "data.html",
        tables=list(filter(None, tables)),
        formats=FORMATS,
        meanings=meanings,
        plain=config.citation.plain(*cited),
        bibtex=config.citation.bibtex(*cited),
    )
    if config.url:
        output.file("sitemap.xml", _sitemap(config.url.rstrip("/"), boards, list(output.documents)).encode())


def _sitemap(url: str, boards: list[Board], documents: list[str]) -> str:
    """The pages that read without a query. It has no dates, so that builds stay equal."""
    paths = ["index.html", PAGE, *(f"pages/{name}.html" for name in documents)]
    for board in boards:
        names = ["index", "tasks", *(f"entries/{name}" for name in board.entries)]
        names += (f"runs/{run.id}" for run in board.runs)
        paths += (f"boards/{board.id}/{name}.html" for name in names)
    listed = "".join(f"<url><loc>{escape(f'{url}/{quote(path)}')}</loc></url>\n" for path in paths)
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">\n{listed}</urlset>\n'
    )
