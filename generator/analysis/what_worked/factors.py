"""Finds the entries that differ in one setting, or in two, by hashing what they have in common."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import combinations

from runner.records.settings import Value, as_text, listing_order

Items = frozenset[tuple[str, str]]
"""These are settings, as pairs of a name and a text."""
Pair = tuple[int, int, tuple[str, ...]]
"""These are the positions of two entries, and the one or two settings that differ."""

MOST_ALIKE = 24
"""Among more entries than this with one background, each is paired with just one: pairs grow too fast."""
MOST_PAIRS = 10_000
IDENTITY = ("agent", "model")
_MOVES_WITH = {
    "agent": (
        "agent_version",
        "adapter",
        "command",
        "mounts",
        "mounts_digest",
        "packages",
        "least_python_version",
    ),
    "model": ("model_revision", "provider", "upstream_provider", "endpoint"),
    "provider": ("upstream_provider", "endpoint"),
    "prompt": ("prompt_digest",),
    "library_revision": ("library_commit",),
    "sandbox": ("base_image",),
}
_INCIDENTAL = ("agent_version", "model_revision", "provider", "endpoint", "sandbox")


def items_of(settings: Mapping[str, Value]) -> Items:
    return frozenset((name, as_text(value)) for name, value in settings.items())


def carries(leader: str, name: str) -> bool:
    """Says whether a change of `leader` may bring a change of `name` along, and still be one change."""
    return name in _MOVES_WITH.get(leader, ()) or name.startswith(f"{leader}.")


def is_model_limit(name: str) -> bool:
    return name.startswith(("context_window", "max_tokens", "model_info."))


def precedence(name: str) -> tuple[bool, tuple[int, str]]:
    """Of two settings that changed together, the first is the change and the other its confound."""
    return name in _INCIDENTAL, listing_order(name)


@lru_cache(10_000)
def _leaders(names: frozenset[str]) -> tuple[str, ...]:
    leaders = (name for name in names if not any(carries(other, name) for other in names))
    return tuple(sorted(leaders, key=precedence))


class Factors:
    """This class indexes the settings of a board's entries, which are known by their positions."""

    def __init__(self, settings: Sequence[Mapping[str, Value]]) -> None:
        whole = [items_of(each) for each in settings]
        self.constant: Items = frozenset.intersection(*whole) if whole else frozenset()
        self.entries = [items - self.constant for items in whole]
        known = frozenset().union(*self.entries)
        self.covered: dict[str, Items] = {
            name: frozenset(item for item in known if item[0] == name or carries(name, item[0]))
            for name in sorted({name for name, _ in known}, key=precedence)
        }
        """Each setting that varies maps to its values, and to those of the settings that move with it."""
        self.backgrounds: dict[str, dict[Items, list[int]]] = {name: {} for name in self.covered}
        """For each setting, the entries are grouped by their background: all their other settings."""
        for name, covered in self.covered.items():
            for position, items in enumerate(self.entries):
                self.backgrounds[name].setdefault(items - covered, []).append(position)
        self.thinned = False
        """It becomes true when `pairs` leaves any out for `MOST_ALIKE`."""
        self.sampled = False
        """It becomes true when `pairs` leaves any out for `MOST_PAIRS`."""

    def changes(self, a: Items, b: Items) -> tuple[str, ...]:
        """Returns the settings that differ, less those that another carries."""
        return _leaders(frozenset([name for name, _ in a ^ b]))

    def partners(self, items: Items) -> dict[str, int]:
        """Counts, by setting, the entries that would make a clean pair with another."""
        counts = {
            name: sum(
                self.changes(items, self.entries[position]) == (name,)
                for position in self.backgrounds[name].get(items - covered, ())
            )
            for name, covered in self.covered.items()
        }
        return {name: number for name, number in counts.items() if number}

    def pairs(self) -> list[Pair]:
        """Lists the pairs to test. Where there are too many, each kind gets an equal share of the room.

        A rare kind stays whole, and a common one gives pairs at even steps, whatever their results.
        """
        kinds: dict[tuple[str, ...], list[Pair]] = defaultdict(list)
        for pair in self._all_pairs():
            kinds[pair[2]].append(pair)
        room = MOST_PAIRS
        for done, (names, own) in enumerate(sorted(kinds.items(), key=lambda kind: len(kind[1]))):
            if len(own) > (share := room // (len(kinds) - done)):
                kinds[names], self.sampled = [own[n * len(own) // share] for n in range(share)], True
            room -= len(kinds[names])
        return [pair for own in kinds.values() for pair in own]

    def _all_pairs(self) -> Iterator[Pair]:
        """Another agent with another model is not a change."""
        for names, alike in self._groups():
            self.thinned |= (crowded := len(alike) > MOST_ALIKE)
            for a, b in ((alike[0], other) for other in alike[1:]) if crowded else combinations(alike, 2):
                if self.changes(self.entries[a], self.entries[b]) == names:
                    yield a, b, names

    def _groups(self) -> Iterator[tuple[tuple[str, ...], list[int]]]:
        holders = {}
        for name, backgrounds in self.backgrounds.items():
            yield from (((name,), alike) for alike in backgrounds.values() if len(alike) > 1)
            holders[name] = {n for n, items in enumerate(self.entries) if items & self.covered[name]}
        positions = {items: position for position, items in enumerate(self.entries)}
        for first, second in combinations(self.covered, 2):
            if (first, second) == IDENTITY or carries(first, second) or carries(second, first):
                continue
            covered, groups = self.covered[first] | self.covered[second], defaultdict(list)
            for position in holders[first] | holders[second]:
                groups[self.entries[position] - covered].append(position)
            for background, alike in groups.items():
                if background in positions:  # This entry sets neither.
                    alike.append(positions[background])
                if len(alike) > 1:
                    yield (first, second), sorted(alike)
