"""Reads a site's `content/` folder: all that the maintainer decides."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeVar

from pydantic import Field

from generator.base.folders import require_site
from generator.content.citation import Authors, Citation
from generator.content.curation import Curation
from generator.content.prices import Prices
from generator.content.theme import Colours, read_logo
from runner.base.files import read_text
from runner.base.model import Model
from runner.base.problems import InputError, Problem, refuse, warning
from runner.base.yaml_files import read_yaml
from runner.privacy.site_patterns import Patterns
from runner.records.benchmark import SUFFIXES, Benchmark, benchmarks_folder, read_benchmark
from runner.records.ids import is_id, slug
from runner.records.reference import Reference, read_reference, references_folder
from runner.records.schema import Name, WebLink
from runner.records.study import Marker, Markers, Study, read_study, study_file

T = TypeVar("T")
M = TypeVar("M", bound=Model)

MAX_PAGE_BYTES = 1_000_000


class SiteConfig(Model):
    title: Name = "Proofboard"
    headline: Name | None = None
    """Heads the home page, in place of the title."""
    description: str = "Agent evaluations that you can check: every bar leads to its runs."
    url: WebLink | None = None
    """Where the site is published, for links that cannot be relative."""
    repository: WebLink | None = None
    logo: Name | None = None
    colours: Colours = {}
    authors: Authors = []
    citation: Citation = Field(default_factory=Citation)
    redact: Patterns = Field([], exclude=True)
    """What else to keep out of records and traces."""


class _MarkersFile(Model):
    markers: Markers = []


@dataclass(frozen=True)
class Content:
    config: SiteConfig
    curation: Curation
    prices: Prices
    benchmarks: dict[str, Benchmark]
    unreadable_benchmarks: frozenset[str]
    pages: dict[str, str]
    """Markdown, by the page's name."""
    references: dict[str, dict[str, Reference]]
    """By benchmark and task. Only benchmarks of experiments have any."""
    studies: dict[str, Study]
    """By benchmark."""
    markers: list[Marker]
    """For every benchmark."""
    logo: tuple[str, bytes] | None

    def markers_of(self, benchmark: str) -> list[Marker]:
        """A study's marker takes the place of the site's of the same name."""
        own = self.studies[benchmark].markers if benchmark in self.studies else ()
        return list({marker.name: marker for marker in (*self.markers, *own)}.values())


def read_content(root: Path, report: list[Problem]) -> Content:
    """Reads on past a file with mistakes, so that all of them are reported at once."""

    def attempt(read: Callable[[Path], T], path: Path) -> T | None:
        try:
            if not path.resolve().is_relative_to(root.resolve()):
                raise refuse(
                    path, "is a link that leads out of the site", "Replace it with the file.", code="link"
                )
            return read(path)
        except InputError as error:
            report.extend(error.problems)
            return None

    def settings(name: str, model: type[M]) -> M:
        path = files.pop(name, None)
        return (path and attempt(lambda file: model.parse(read_yaml(file), file), path)) or model()

    require_site(root)
    files = _by_name(root / "content", SUFFIXES, report)
    config, curation, prices = (
        settings("site", SiteConfig),
        settings("curation", Curation),
        settings("prices", Prices),
    )
    markers = settings("markers", _MarkersFile).markers
    for path in files.values():
        report.append(
            warning(
                path,
                "is not read",
                "The files here are site.yaml, curation.yaml, prices.yaml and markers.yaml.",
                code="stray",
            )
        )

    benchmark_files = _by_name(benchmarks_folder(root), SUFFIXES, report)
    benchmarks = {name: b for name, path in benchmark_files.items() if (b := attempt(read_benchmark, path))}
    page_files = _by_name(root / "content" / "pages", (".md", ".markdown"), report)
    texts = {
        name: attempt(lambda file: read_text(file, MAX_PAGE_BYTES), path) for name, path in page_files.items()
    }
    pages = {name: text for name, text in texts.items() if text is not None}
    references = {}
    for name in benchmarks:
        tables = (
            attempt(read_reference, p) for p in sorted(references_folder(root, name).glob("[!.]*.json"))
        )
        if by_task := {table.instance: table for table in tables if table}:
            references[name] = by_task
    study_files = {name: path for name in benchmarks if (path := study_file(root, name)).exists()}
    studies = {name: study for name, path in study_files.items() if (study := attempt(read_study, path))}
    logo = attempt(partial(read_logo, name=config.logo), root / "content") if config.logo else None
    unreadable = frozenset(benchmark_files) - set(benchmarks)
    return Content(
        config, curation, prices, benchmarks, unreadable, pages, references, studies, markers, logo
    )


def read_prices(root: Path) -> Prices:
    """For a job, which mistakes in the other files need not stop."""
    path = _by_name(root / "content", SUFFIXES, []).get("prices")
    return Prices.parse(read_yaml(path), path) if path else Prices()


def read_curation(root: Path) -> Curation:
    """For an import, which mistakes in the other files need not stop."""
    path = _by_name(root / "content", SUFFIXES, []).get("curation")
    return Curation.parse(read_yaml(path), path) if path else Curation()


def _by_name(folder: Path, suffixes: tuple[str, ...], report: list[Problem]) -> dict[str, Path]:
    found: dict[str, Path] = {}
    for path in sorted(folder.glob("[!.]*")):
        if path.suffix.lower() not in suffixes:
            continue
        name = path.stem.lower() if is_id(path.stem.lower()) else slug(path.stem)
        if not name:
            report.append(
                Problem(str(path), "has a name that makes no address", "Use Latin letters or digits.")
            )
        elif name in found:
            report.append(
                Problem(
                    str(path), f"has the same name as {found[name].name}", "Keep one of the two.", code="copy"
                )
            )
        else:
            found[name] = path
    return found
