"""Suggests the untried combination of known settings that would complete the most clean pairs."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from generator.analysis.what_worked.factors import Factors, Items, carries
from runner.records.settings import TITLES, listing_order

_MOST_CANDIDATES = 3000
"""Past this many candidates for one setting, the backgrounds with the fewest entries are passed over."""
_MODEL_LIMITS = ("context_window", "max_tokens", "model_info.")


class NextRun(NamedTuple):
    settings: dict[str, str]
    partners: dict[str, list[int]]
    """Each setting that would differ maps to the entries with which the run would make a clean pair."""
    proven: bool
    """It is true where its agent has already run with its provider, set up like this."""

    @property
    def pairs(self) -> int:
        return sum(map(len, self.partners.values()))


def suggest(factors: Factors, tried: Iterable[Items]) -> NextRun | None:
    """`tried` includes entries whose runs do not count."""
    precedents = _Precedents(factors)
    # Another address for what has been run would complete many pairs, and teach nothing.
    addresses = factors.covered.get("endpoint", frozenset())
    done = {items - factors.constant - addresses for items in tried}
    untried = [items for items in set(_candidates(factors)) if items - addresses not in done]
    proven = [items for items in untried if precedents.prove(items) and precedents.allow(items)]
    best = _best(factors, proven or [items for items in untried if precedents.allow(items)])
    if best is None:
        return None
    settings = sorted(best | factors.constant, key=lambda item: listing_order(item[0]))
    return NextRun(dict(settings), _partners(factors, best), bool(proven))


def _best(factors: Factors, options: list[Items]) -> Items | None:
    """Picks the most pairs, then pairs for the most settings. An upper bound spares counting nearly all."""
    sizes: Counter[Items] = Counter()
    for backgrounds in factors.backgrounds.values():
        sizes.update({background: len(alike) for background, alike in backgrounds.items()})
    bounds = {}
    for items in options:
        others = {items - covered for covered in factors.covered.values() if not covered.isdisjoint(items)}
        bounds[items] = sum([sizes.get(background, 0) for background in (items, *others)])
    best, record = None, (1, 0)
    for items in sorted(options, key=lambda items: (-bounds[items], len(items), sorted(items))):
        if bounds[items] < record[0]:
            break
        partners = _partners(factors, items)
        if (result := (sum(map(len, partners.values())), len(partners))) > record:
            best, record = items, result
    return best


def _candidates(factors: Factors) -> Iterator[Items]:
    """Yields each entry with one setting taken from another, along with all that moves with it."""
    for name, covered in factors.covered.items():
        if any(carries(leader, name) for leader in factors.covered):
            continue
        values = Counter(items & covered for items in factors.entries)
        groups = factors.backgrounds[name]
        backgrounds = sorted(groups, key=lambda background: -len(groups[background]))
        for background in backgrounds[: max(1, _MOST_CANDIDATES // len(values))]:
            yield from (background | value for value in values)


def _partners(factors: Factors, items: Items) -> dict[str, list[int]]:
    partners = {}
    for name, covered in factors.covered.items():
        alike = factors.backgrounds[name].get(items - covered, ())
        if clean := [n for n in alike if factors.changes(items, factors.entries[n]) == (name,)]:
            partners[name] = clean
    return partners


class _Precedents:
    """Only the settings that have been seen together say whether a combination can be run."""

    def __init__(self, factors: Factors) -> None:
        self._seen: dict[tuple[str, str | None], set[tuple[str, str]]] = defaultdict(set)
        self._always_set: dict[tuple[str | None, str | None], set[str]] = {}
        for items in factors.entries:
            settings = dict(items)
            for owner in ("agent", "model", "provider"):
                self._seen[owner, settings.get(owner)] |= items
            route = settings.get("agent"), settings.get("provider")
            self._always_set[route] = self._always_set.get(route, set(settings)) & set(settings)
        self._owners = {name: _owners(name) for name in factors.covered}

    def allow(self, items: Items) -> bool:
        settings = dict(items)
        return settings.get("model") != "unknown" and all(
            item in self._seen[owner, settings.get(owner)]
            for item in items
            for owner in self._owners[item[0]]
        )

    def prove(self, items: Items) -> bool:
        settings = dict(items)
        needed = self._always_set.get((settings.get("agent"), settings.get("provider")))
        return needed is not None and needed <= settings.keys()


def _owners(name: str) -> list[str]:
    """A value of this setting is only suggested with an agent, model or provider that has had it."""
    owned = {
        "agent": name == "agent_version" or (name not in TITLES and not carries("sandbox", name)),
        "model": name.startswith(_MODEL_LIMITS) or carries("model", name),
        "provider": name == "reasoning_effort",
    }
    return [owner for owner, owns in owned.items() if owns]
