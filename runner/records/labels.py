"""Submitters' labels never decide identity, but labels that disagree hint at an unrecorded setting."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from runner.base.problems import Problem, some, warning


def label_conflicts(runs: Iterable[tuple[str, str, Mapping[str, str]]]) -> list[Problem]:
    """One warning for each label that differs within an entry. Takes (benchmark, entry id, labels)."""
    seen: dict[tuple[str, str, str], set[str]] = defaultdict(set)
    for benchmark, entry, labels in runs:
        for name, label in labels.items():
            seen[benchmark, entry, name].add(label)
    return [
        warning(
            f"results/{benchmark}",
            f"its runs have the same settings but different {name} labels: {some(map(repr, sorted(values)))}",
            "If they really differ, give them a `variant` under `corrections` in content/curation.yaml.",
            f"entry {entry}",
            code="conflict",
        )
        for (benchmark, entry, name), values in sorted(seen.items())
        if len(values) > 1
    ]
