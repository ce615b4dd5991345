"""What can be said of an entry that has no run that counts."""

from dataclasses import dataclass

from generator.db.database import Row


@dataclass(frozen=True)
class Standing:
    score: float | None
    """The mean over the episodes that it has a score for."""
    played: int
    """How many tasks its fullest run has a score for."""
    reason: str
    remedy: str


def standing_of(runs: list[Row]) -> Standing:
    """`runs` are its rows of the `runs` view. The reason and the remedy are those of the fullest."""
    fullest = max(runs, key=lambda run: (not run["reason"].startswith("Excluded"), run["played"]))
    scored = [(run["played_score"], run["played"] or 1) for run in runs if run["played_score"] is not None]
    score = sum(own * size for own, size in scored) / sum(size for _, size in scored) if scored else None
    return Standing(score, fullest["played"], fullest["reason"], fullest["remedy"] or "")
