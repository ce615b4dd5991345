"""Says how to cite a site. A citation holds only what site.yaml says: no person or date is made up."""

import re
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from runner.base.model import Model, OneOrMore
from runner.records.ids import slug
from runner.records.schema import Name

_TEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
_TEX |= {"{": r"\textbraceleft{}", "}": r"\textbraceright{}"} | {c: f"\\{c}" for c in "&%$#_"}


def _bare_doi(value: Any) -> Any:
    if isinstance(value, str):
        value = re.sub(r"(?i)^(https?://(dx\.)?doi\.org/|doi: ?)", "", value.strip())
        if not re.fullmatch(r"10\.\d+/[^\s{}\\]+", value):
            raise ValueError(f"is {value[:60]!r}, which is not a DOI", "Write it as 10.1234/abcd.")
    return value


Authors = Annotated[list[Name], OneOrMore]


class Citation(Model):
    title: Name | None = None
    year: int | None = Field(None, ge=1900, le=9999)
    version: Name | None = None
    doi: Annotated[Name | None, BeforeValidator(_bare_doi)] = None

    def plain(self, title: str, authors: list[str], url: str | None) -> str:
        version = self.version and f"Version {self.version}"
        parts = ("; ".join(authors), self.title or title, version, self.year)
        link = f"https://doi.org/{self.doi}" if self.doi else url
        return " ".join([*(f"{str(part).rstrip('.')}." for part in parts if part), link or ""]).strip()

    def bibtex(self, title: str, authors: list[str], url: str | None) -> str:
        title = self.title or title
        fields = {
            "author": " and ".join(f"{{{_tex(a)}}}" if " and " in a else _tex(a) for a in authors),
            "title": f"{{{_tex(title)}}}",
            "year": self.year,
            "version": self.version and _tex(self.version),
            "doi": self.doi,
            "url": url and url.replace("{", "%7B").replace("}", "%7D"),
        }
        lines = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
        return f"@misc{{{slug(title, 40) or 'leaderboard'},\n{lines}}}"


def _tex(text: str) -> str:
    return "".join(_TEX.get(character, character) for character in " ".join(text.split()))
