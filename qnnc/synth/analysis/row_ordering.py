"""Order the rows so that neighbours differ little: a travelling-salesman path, by nearest neighbour, 2-opt and Or-opt.

The distance between two rows is the cost of adding their difference, which takes one adder for each signed digit.
"""

from __future__ import annotations

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from qnnc.ir.words import digit_counts

# The distance that one adder counts for. It is heuristic: halving it costs up to 15%, and doubling it up to 3%.
ADDER_DISTANCE = 7
_MOST_DISCOUNT = 3  # an adder that starts at a higher bit is shorter, and counts up to this much less

# These are heuristic, and bound the time and the memory.
_BLOCK = 400  # rows are ordered in blocks of at most this many, so that the time is linear in the rows
_LONGEST_MOVED = 5  # the longest segment that Or-opt moves. Halving or doubling it moves costs by -2% to +8%
_MOST_TRIES = 6  # halving it costs up to 5%, and doubling it gains nothing


def _gap_distances(gaps: NDArray[np.int64]) -> NDArray[np.int64]:
    trailing_zeros = np.where(gaps > 0, np.bitwise_count((gaps & -gaps) - 1), 0)
    return np.asarray(ADDER_DISTANCE * digit_counts(gaps) - np.minimum(trailing_zeros, _MOST_DISCOUNT), np.int64)


_SMALL_GAP_DISTANCES = _gap_distances(np.arange(1024))


def distances(first: NDArray[np.int64], second: NDArray[np.int64]) -> NDArray[np.int32]:
    """The distance from each of the first vectors to each of the second."""
    total = np.zeros((len(first), len(second)), np.int32)
    for ours, theirs in zip(first.T, second.T, strict=True):
        # A coordinate takes few values, so each is compared with the second vectors only once.
        values, which = np.unique(ours, return_inverse=True)
        total += distances_from(values[:, np.newaxis, np.newaxis], theirs[:, np.newaxis])[which]
    return total


def distances_from(vector: NDArray[np.int64], others: NDArray[np.int64]) -> NDArray[np.int32]:
    """The distance from one vector to each of the others. Leading axes broadcast."""
    gaps = np.abs(others - vector)
    is_small = gaps.max(initial=0) < len(_SMALL_GAP_DISTANCES)
    each = _SMALL_GAP_DISTANCES.take(gaps) if is_small else _gap_distances(gaps)
    return np.asarray(each.sum(axis=-1), np.int32)


def order_rows(vectors: NDArray[np.int64]) -> list[int]:
    """The indices of the vectors along a short path that starts near zero."""
    return list(_cached_order(vectors.astype(np.int64).tobytes(), len(vectors)))


@lru_cache(32)
def _cached_order(data: bytes, rows: int) -> list[int]:
    """The variants of a graph have the same first layer, so they ask for the same order. So do many grids of bases."""
    vectors = np.frombuffer(data, np.int64).reshape(rows, -1)
    order: list[int] = []
    for block in _blocks(vectors, np.arange(len(vectors))):
        start = vectors[order[-1:]] if order else np.zeros_like(vectors[:1])
        points = np.vstack([start, vectors[block]])
        order += block[_shortest_path(distances(points, points))[1:] - 1].tolist()
    return order


def _blocks(vectors: NDArray[np.int64], members: NDArray[np.intp]) -> list[NDArray[np.intp]]:
    """Split the members at the median of their most spread-out coordinate, as a k-d tree does."""
    if len(members) <= _BLOCK:
        return [members]
    # Rounding keeps the choice the same on every machine.
    coordinate = vectors[members].std(axis=0).round(6).argmax()
    ranked = members[np.argsort(vectors[members, coordinate], kind="stable")]
    return [block for half in np.array_split(ranked, 2) for block in _blocks(vectors, half)]


def _shortest_path(gaps: NDArray[np.int32]) -> NDArray[np.intp]:
    """Many distances are equal, and how ties are broken matters, so a small block is tried in several shuffles."""
    rng, tries = np.random.default_rng(0), min(_MOST_TRIES, max(1, _BLOCK // len(gaps)))
    orders = [np.append(0, 1 + rng.permutation(len(gaps) - 1)) for _ in range(tries)]
    paths = [order[_path(gaps[order][:, order])] for order in orders]
    return min(paths, key=lambda path: gaps[path[:-1], path[1:]].sum())


def _path(gaps: NDArray[np.int32]) -> NDArray[np.intp]:
    """A path from point 0 through all the others, built by nearest neighbour and then improved by local search."""
    size, visited = len(gaps), [0]
    barrier = np.zeros(size)  # infinite at the points that are visited
    for _ in range(size - 1):
        barrier[visited[-1]] = np.inf
        visited.append(int((gaps[visited[-1]] + barrier).argmin()))
    # A dummy last point, at distance 0 from all the others, lets the path end anywhere.
    gaps, path = np.pad(gaps, (0, 1)), np.array([*visited, size])
    for _ in range(size):
        ordered = gaps.take(path, axis=0).take(path, axis=1)
        if not (_reverse_a_segment(path, ordered) or _move_a_segment(path, ordered)):
            break
    return path[:-1]


def _reverse_a_segment(path: NDArray[np.intp], gaps: NDArray[np.int32]) -> bool:
    """Make the best 2-opt move, and return whether it shortened the path. `gaps` is in the path's order."""
    steps = gaps.diagonal(1)
    savings = np.triu(steps[:, np.newaxis] + steps - gaps[:-1, :-1] - gaps[1:, 1:], 2)
    first, last = divmod(int(savings.argmax()), len(steps))
    path[first + 1 : last + 1] = path[last:first:-1]
    return bool(savings[first, last] > 0)


def _move_a_segment(path: NDArray[np.intp], gaps: NDArray[np.int32]) -> bool:
    """Move a short segment elsewhere, perhaps reversed (Or-opt), and return whether any such move helped."""
    steps = gaps.diagonal(1)
    for length in range(1, min(_LONGEST_MOVED, len(steps) - 2) + 1):
        # Row i stands for the segment that starts at point i + 1, and column j for putting it after point j.
        freed = steps[:-length] + steps[length:] - gaps.diagonal(length + 1)
        heads, tails = gaps[1:-length], gaps[length:-1]
        forward, backward = heads[:, :-1] + tails[:, 1:], tails[:, :-1] + heads[:, 1:]
        savings = freed[:, np.newaxis] + steps - np.minimum(forward, backward)
        savings = np.tril(savings, -1) + np.triu(savings, length + 1)
        start, step = divmod(int(savings.argmax()), len(steps))
        if savings[start, step] > 0:
            segment = path[start + 1 : start + 1 + length]
            if backward[start, step] < forward[start, step]:
                segment = segment[::-1]
            rest = np.delete(path, range(start + 1, start + 1 + length))
            place = step + 1 - length if step > start else step + 1
            path[:] = np.insert(rest, place, segment)
            return True
    return False
