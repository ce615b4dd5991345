"""This page shows what each change of one setting did, and which runs would teach the most."""

from typing import Any

from generator.analysis.boards import Board
from generator.analysis.kinds import EXPERIMENTS
from generator.analysis.what_worked import findings
from generator.analysis.what_worked.changes import Change, Pool
from generator.analysis.what_worked.describer import Describer
from generator.analysis.what_worked.drift import has_enough_repeats
from generator.analysis.what_worked.evidence import Evidence, weigh
from generator.analysis.what_worked.factors import IDENTITY, MOST_ALIKE, MOST_PAIRS, Factors
from generator.analysis.what_worked.measures import read_measures
from generator.analysis.what_worked.planning.advice import advise
from generator.analysis.what_worked.planning.offers import MOST_ENTRIES
from generator.analysis.what_worked.planning.section import section
from generator.base.samples import FEW_TASKS
from generator.base.student import LEVEL
from generator.render.output import Output
from generator.site import Site

_MOST_POOLS = 30


def write(site: Site, board: Board, output: Output) -> None:
    factors, (changes, pools, tests) = read_evidence(site, board)
    advice = None if board.newer else advise(board, site.content.curation)
    reversals, all_reversals = findings.reversals(_findings(board, changes))
    leading = findings.leading_pools(sorted(pools, key=lambda pool: _expected(board, pool)))
    describer, runs = Describer(board, changes), [len(entry.counted) for entry in board.ranked]
    output.page(
        f"boards/{board.id}/what-worked.html",
        "what_worked.html",
        board=board,
        tests=tests,
        leading_pools=leading,
        other_pools=[pool for pool in pools if pool not in leading][: _MOST_POOLS - len(leading)],
        all_pools=len(pools),
        groups=findings.groups(changes),
        leads=_leads(board, changes),
        reversals=reversals,
        all_reversals=all_reversals,
        plan=advice and section(board, advice, factors, site.content.prices),
        most_entries=MOST_ENTRIES,
        most_alike=MOST_ALIKE if factors.thinned else None,
        most_pairs=MOST_PAIRS if factors.sampled else None,
        few_tasks=FEW_TASKS,
        lacks_repeats=1 in runs and not has_enough_repeats(runs),
        describe=describer.describe,
        describe_pool=describer.forest,
    )


def headline(site: Site, board: Board, boards: int) -> dict[str, Any] | None:
    """Returns a clean finding for the home page, whose allowance for error this many boards share."""
    _, (changes, pools, _) = read_evidence(site, board)
    candidates: list[Pool | Change] = [*pools, *(change for change in changes if not change.confound)]
    firm = [each for each in candidates if each.score.p * boards <= LEVEL]
    if not firm:
        return None
    lead = min(firm, key=lambda each: (_expected(board, each), each.setting in IDENTITY))
    describer = Describer(board, changes)
    if isinstance(lead, Pool):
        words = describer.forest(lead) | {"background": f"averaged over {len(lead.changes)} pairs"}
    else:
        words = describer.describe(lead)
        words["step"] = f"{words['old']} → {words['new']}"
    return words | {"lead": lead, "pairs": len(changes)}


def read_evidence(site: Site, board: Board) -> tuple[Factors, Evidence]:
    # The order ignores scores, so that no result decides which pairs are tested.
    entries = sorted(board.ranked, key=lambda entry: (-len(entry.counted), entry.id))
    factors = Factors([entry.settings for entry in entries])
    return factors, weigh(entries, factors, read_measures(site.database, board), board.weighing)


def _expected(board: Board, effect: Pool | Change) -> bool:
    """It is no news that a larger budget helps an experiment."""
    return board.kind is EXPERIMENTS and effect.setting == "budget"


def _findings(board: Board, changes: list[Change]) -> list[Change]:
    """A change of budget swamps any other, so among experiments only clean pairs make a finding."""
    return [change for change in changes if not (board.kind is EXPERIMENTS and change.confound)]


def _leads(board: Board, changes: list[Change]) -> list[Change]:
    eligible = _findings(board, changes)
    return findings.leads([c for c in eligible if not _expected(board, c)]) or findings.leads(eligible)
