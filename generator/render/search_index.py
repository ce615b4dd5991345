"""Writes the index that `static/js/search/index.js` reads: for any four bytes, the episodes that hold them.

Text is first folded to upper case, with one space for each run of ASCII punctuation and white space. Any four
bytes of it in a row are a gram. An episode that holds a query holds all of the query's grams, in any script
and anywhere in a word, so the index misses nothing. The browser opens those episodes to be sure.
Most episodes hold all the pieces of a phrase of common words. So the seven bytes around each space are hashed
into one more gram, which tells which words stand together.

A gram's key is its first three bytes, scrambled, and then its last. The keys are cut into equal ranges, the
shards. So the shards are alike in size, and all the grams that start with the same three bytes lie together.
"""

import math
import string
import tempfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[Any]

_SCRAMBLER = 0x9E3779
"""It is odd, so no two grams get the same key."""
_JOINER = 0x9E3779B1
_PUNCTUATION = bytes(set(range(128)) - set((string.ascii_letters + string.digits).encode()))
_FOLDED = bytes.maketrans(_PUNCTUATION, b" " * len(_PUNCTUATION)).upper()
MOST_SHARDS = 1_000
LEFT_OUT = 2**32 - 1
"""This is the number of an episode that the board does not have."""
_PAIRS_AT_ONCE = 2_000_000


class Postings(NamedTuple):
    """This is the index of one run."""

    keys: Integers
    ends: Integers
    """For each key, this says where its episodes end in `episodes`."""
    episodes: Integers
    """These count from the run's first."""


def keys_in(*texts: str) -> Integers:
    """Each text is folded by itself, since that is far quicker for those that are all ASCII."""
    encoded = [(text if text.isascii() else text.upper()).encode(errors="replace") for text in texts]
    spaced = np.frombuffer(b" ".join([*encoded, b""]).translate(_FOLDED), np.uint8)
    is_space = spaced == ord(" ")
    folded = np.append(spaced[:1], spaced[1:].compress(~(is_space[1:] & is_space[:-1])))
    if len(folded) < 4:
        return np.empty(0, np.uint32)
    grams = np.ndarray(len(folded) - 3, ">u4", folded.data, strides=(1,)).astype(np.uint32)
    spaces = np.flatnonzero(folded[3:-3] == ord(" "))
    grams = _distinct(np.append(grams, grams.take(spaces) * np.uint32(_JOINER) ^ grams[3:].take(spaces)))
    return (grams >> 8) * np.uint32(_SCRAMBLER) << 8 | grams & 255


def postings_of(keys_of_each: Sequence[Sequence[Integers]]) -> Postings:
    """Each episode has the keys of each of its texts."""
    each = [own[0] if len(own) == 1 else _distinct(np.concatenate(own)) for own in keys_of_each]
    pairs = np.concatenate(each).astype(np.uint64) << 32
    pairs |= np.repeat(np.arange(len(each), dtype=np.uint64), list(map(len, each)))
    keys, starts, episodes = _grouped(pairs)
    ends = np.append(starts[1:], len(episodes))[: len(keys)]
    return Postings(keys, ends.astype(np.uint32), episodes.astype(np.min_scalar_type(len(each))))


def shards_of(runs: Iterable[tuple[Postings, Integers]]) -> Iterator[bytes]:
    """Yields each shard. Each run comes with the board's number for each of its episodes.

    The runs wait in a file, and are merged a few shards at a time, so a large board needs little memory.
    """
    with tempfile.TemporaryFile() as file:
        places: list[list[tuple[int, np.dtype[Any], int]]] = []
        numbers = []
        for run, named in runs:
            numbers.append(named)
            places.append([])
            for array in run:
                places[-1].append((len(array), array.dtype, file.tell()))
                file.write(array.tobytes() + bytes(8 - array.nbytes % 8))
        file.flush()
        whole = np.memmap(file, mode="r")
        held = [Postings(*(np.ndarray(n, kind, whole.data, at) for n, kind, at in own)) for own in places]
        total = sum(len(run.episodes) for run in held)
        # The square root keeps both the number of files and the size of each modest.
        shards = min(MOST_SHARDS, 1 + math.isqrt(total // 500))
        borders = [-(-(n << 24) // shards) << 8 for n in range(shards + 1)]
        step = max(1, shards * _PAIRS_AT_ONCE // (total + 1))
        for first in range(0, shards, step):
            own = borders[first : first + step + 1]
            found = [_pairs(run, named, own[0], own[-1]) for run, named in zip(held, numbers, strict=True)]
            keys, starts, episodes = _grouped(np.concatenate(found))
            starts = np.append(starts, len(episodes))
            for low, high in pairwise(np.searchsorted(keys, own)):
                yield _encoded(keys[low:high], starts[low : high + 1], episodes)


def _starts(ordered: Integers) -> Integers:
    """Returns the position of the first of each run of equal values."""
    return np.flatnonzero(np.append(True, ordered[1:] != ordered[:-1])[: len(ordered)])


def _distinct(values: Integers) -> Integers:
    values.sort()
    return values.take(_starts(values))


def _grouped(pairs: Integers) -> tuple[Integers, Integers, Integers]:
    """A pair is a key and an episode in one number. Returns the keys, where each starts, and the episodes."""
    pairs.sort()
    keys = (pairs >> 32).astype(np.uint32)
    starts = _starts(keys)
    return keys[starts], starts, pairs.astype(np.uint32)


def _pairs(run: Postings, numbers: Integers, low: int, high: int) -> Integers:
    """Returns the run's pairs from the key `low` up to the key `high`."""
    first, last = run.keys.searchsorted(np.uint32(low)), run.keys.searchsorted(np.uint32(high - 1), "right")
    edges = np.append(run.ends[first - 1] if first else 0, run.ends[first:last]).astype(np.int64)
    keys = np.repeat(run.keys[first:last].astype(np.uint64) << 32, np.diff(edges))
    pairs: Integers = keys | numbers.astype(np.uint64)[run.episodes[edges[0] : edges[-1]]]
    return pairs[pairs.astype(np.uint32) != LEFT_OUT] if LEFT_OUT in numbers else pairs


def _encoded(keys: Integers, edges: Integers, episodes: Integers) -> bytes:
    """A shard lists the number of keys, the keys, how many episodes each has, and those episodes.

    Keys and episodes are given as the gap from the one before. The numbers have four bytes: all the lowest
    bytes come first, and the highest last, which deflates far better.
    """
    episodes, starts = episodes[edges[0] : edges[-1]], edges[:-1] - edges[0]
    gaps = np.diff(episodes, prepend=np.uint32(0))
    gaps[starts] = episodes[starts]
    parts = [len(keys)], np.diff(keys, prepend=np.uint32(0)), np.diff(edges), gaps
    numbers = np.concatenate(parts, dtype="<u4", casting="unsafe")
    deflater = zlib.compressobj(strategy=zlib.Z_RLE)
    return deflater.compress(numbers.view(np.uint8).reshape(-1, 4).T.tobytes()) + deflater.flush()
