"""This family ranks documents for a query by the words that they share."""

import gzip
import io
import json
import re
import zlib
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from runner.base.files import MAX_CONTENT_BYTES, read_bytes, read_text
from runner.base.problems import refuse
from runner.experiments.workflows.base import Array, Family, Source, quartiles
from runner.experiments.workflows.tables import AS_PUBLISHED, read_numbers


class Collection(NamedTuple):
    documents: list[str]
    queries: list[str]
    relevant: Array
    """This has a row for each query, with 1 for each relevant document and 0 for the others."""


def pipeline(
    data: Collection, pairs: bool, stop: bool, log_counts: bool, idf: bool, presence: bool, no_norm: bool
) -> float:
    vectoriser = TfidfVectorizer(
        ngram_range=(1, 2 if pairs else 1),
        stop_words="english" if stop else None,
        sublinear_tf=log_counts,
        use_idf=idf,
        binary=presence,
        norm=None if no_norm else "l2",
    )
    documents = vectoriser.fit_transform(data.documents)
    scores = (vectoriser.transform(data.queries) @ documents.T).toarray()
    top = np.argsort(-scores, axis=1, kind="stable")[:, :10]
    discount = 1 / np.log2(np.arange(2, 12))
    found = np.take_along_axis(data.relevant, top, axis=1) @ discount
    ideal = -np.sort(-data.relevant, axis=1)[:, :10] @ discount
    return float(np.mean(found / ideal))


def _describe(data: Collection) -> dict[str, Any]:
    return {
        "documents": len(data.documents),
        "queries": len(data.queries),
        "document_word_quantiles": quartiles(np.array([len(text.split()) for text in data.documents])),
        "query_word_quantiles": quartiles(np.array([len(text.split()) for text in data.queries])),
        "relevant_per_query_quantiles": quartiles(data.relevant.sum(axis=1)),
    }


def _elements(path: Path, tag: str, expected: int) -> list[str]:
    """The files have no single root, so they are not XML that a parser would take."""
    parts = read_text(path).split(f"<{tag}>")[1:]
    if len(parts) != expected:
        raise refuse(path, f"has {len(parts):,} <{tag}> elements, not {expected:,}", AS_PUBLISHED)
    return [re.sub(r"\s+", " ", part.partition(f"</{tag}>")[0]) for part in parts]


def _cranfield(documents: Path, queries: Path, judgements: Path) -> Collection:
    """Reads the first 64 queries. Judgements number the queries by position, not by their <num>."""
    relevant = np.zeros((64, 1400))
    for query, _, document, grade in read_numbers(judgements, 1837, 4):
        if 1 <= query <= 64 and 1 <= document <= 1400 and grade > 0:
            relevant[int(query) - 1, int(document) - 1] = 1
    if not relevant.any(axis=1).all():
        raise refuse(judgements, "leaves a query with no relevant document", AS_PUBLISHED)
    return Collection(_elements(documents, "text", 1400), _elements(queries, "title", 225)[:64], relevant)


def _humaneval(path: Path) -> Collection:
    """Each prompt is a query, and its own solution is the one relevant document."""
    try:
        lines = gzip.open(io.BytesIO(read_bytes(path, MAX_CONTENT_BYTES))).read(MAX_CONTENT_BYTES)  # noqa: SIM115
        problems = [json.loads(line) for line in lines.splitlines()]
        solutions, prompts = ([str(p[key]) for p in problems] for key in ("canonical_solution", "prompt"))
    except (OSError, EOFError, zlib.error, ValueError, KeyError, TypeError, RecursionError):
        raise refuse(path, "is not HumanEval's compressed JSON lines", AS_PUBLISHED) from None
    if len(problems) != 164:
        raise refuse(path, f"has {len(problems):,} problems, not 164", AS_PUBLISHED)
    return Collection(solutions, prompts, np.eye(len(problems)))


FAMILY = Family(
    "retrieval",
    pipeline,
    options={
        "pairs": "count pairs of adjacent words too",
        "stop": "leave out common English words",
        "log_counts": "replace each count with 1 + ln(count)",
        "idf": "weight terms by inverse document frequency",
        "presence": "count a term at most once in a text",
        "no_norm": "do not scale vectors to unit length",
    },
    inactive={"C": ["E=1"]},
    utility="mean NDCG of the first 10 documents",
    describe=_describe,
    sources=[
        Source(
            "cranfield",
            "The Cranfield collection of aeronautics abstracts",
            "Cleverdon",
            "none stated",
            _cranfield,
            suites=(4, 6),
            files=("cranfield/cran.all.1400.xml", "cranfield/cran.qry.xml", "cranfield/cranqrel.trec.txt"),
        ),
        Source(
            "humaneval",
            "HumanEval: finding the solution of a Python prompt",
            "Chen and others, OpenAI",
            "MIT",
            _humaneval,
            files=("HumanEval.jsonl.gz",),
        ),
    ],
)
