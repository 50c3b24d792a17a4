"""Sparse products that keep the best cells of each row. It knows no measure, filter or name.

A row of a product is counted (`_count`) and turned into cells (`_cells`). For a list, the rows of
the heard songs are added up (`add_terms`), and the totals become cells (`_drain`). The best cells
are then picked (`_pick`), and a short list is filled (`_fill`).

A stage notes the columns that it touches, and returns how many. DENSE says that it did not, since
they would be so many that to sweep all columns is quicker.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from songrec_sql.models.compiling import compiled, prefetch, stage
from songrec_sql.models.shapes import Array, Askers, Order, Product, Sparse, Terms, Work

DENSE = -1
PLACE_BITS = 0xFFFFFFFF

# An unsigned index spares the check for a negative one. It must not meet a signed number.
signed: Callable[[Any], int] = np.int64  # type: ignore[assignment]

Rows = tuple[Array, Array, Array, Array]
"""Each row's length, and then the cells' columns, scores and one more number."""


@compiled
def lists(
    askers: Askers,
    first: int,
    last: int,
    terms: Terms,
    order: Order,
    n: int,
    work: Work,
    noted: int,
) -> Rows:
    """The best n columns for these askers, with their rounded scores.

    `noted` is 0, or DENSE if `work.totals` already has terms for the first asker.
    """
    room, end, width = (last - first) * n, 0, len(order.ranks)
    lengths, columns = np.zeros(last - first, np.int64), np.empty(room, np.uint32)
    scores, rounded = np.empty(room), np.empty(room)
    for asker in range(first, last):
        hidden, taken = _row(askers.hidden, asker), _row(askers.taken, asker)
        noted = add_terms(askers, asker, terms, width, work, noted)
        _mark(hidden, taken, order, work, True)
        size, noted, wanted = _drain(noted, width, work), 0, n - len(taken)
        length = _pick(size, wanted, order, work)
        if len(order.fillers) and wanted and (length < wanted or work.best_keys[length - 1] <= 0):
            length = _pick(_fill(size, wanted, order, work), wanted, order, work)
        _mark(hidden, taken, order, work, False)
        for place in range(length):
            cell = work.best_ties[place] & PLACE_BITS
            columns[end], scores[end] = work.columns[cell], work.scores[cell]
            rounded[end], end = work.best_keys[place], end + 1
        lengths[asker - first] = length
    return lengths, columns[:end], scores[:end], rounded[:end]


@compiled
def nearest(product: Product, first: int, last: int, order: Order, n: int, work: Work) -> Rows:
    """For these rows, their own column and then the best n others, with their counts."""
    room, end = (last - first) * (n + 1), 0
    lengths, columns = np.zeros(last - first, np.int64), np.empty(room, np.uint32)
    scores, shared = np.empty(room), np.empty(room, np.uint32)
    for row in range(first, last):
        size = _cells(product, row, _count(product, row, work), work)
        if size:
            own = 0
            while work.columns[own] != row:
                own += 1
            own_score, work.scores[own] = work.scores[own], 1e200
            lengths[row - first] = _pick(size, n + 1, order, work)
            work.scores[own] = own_score
        for place in range(lengths[row - first]):
            cell = work.best_ties[place] & PLACE_BITS
            columns[end], shared[end] = work.columns[cell], work.shared[cell]
            scores[end], end = _raised(work.scores[cell], product.scale.power), end + 1
    return lengths, columns[:end], scores[:end], shared[:end]


@compiled
def whole_rows(product: Product, rows: Array, room: int, work: Work) -> Rows:
    """Every cell of these rows, in any order, with its count. They have at most `room` cells."""
    lengths, columns, end = np.zeros(len(rows), np.int64), np.empty(room, np.uint32), 0
    scores, shared = np.empty(room), np.empty(room, np.uint32)
    for place, row in enumerate(rows):
        lengths[place] = _cells(product, row, _count(product, row, work), work)
        for cell in range(lengths[place]):
            columns[end], shared[end] = work.columns[cell], work.shared[cell]
            scores[end], end = _raised(work.scores[cell], product.scale.power), end + 1
    return lengths, columns[:end], scores[:end], shared[:end]


@compiled
def _row(matrix: Sparse, row: int) -> Array:
    if row + 1 >= len(matrix.starts):
        return matrix.columns[:0]
    return matrix.columns[matrix.starts[row] : matrix.starts[row + 1]]


@stage
def _is_weighted(product: Product) -> bool:
    return len(product.left.values) + len(product.right.values) + len(product.factors) > 0


@stage
def _count(product: Product, row: int, work: Work) -> int:
    """Gives each column of one row its number of terms and, unless each is 1, their sum."""
    left, (starts, columns, values), factors = product.left, product.right, product.factors
    counts, sums, counted, is_weighted = work.counts, work.sums, work.counted, _is_weighted(product)
    ahead, length = left.columns[left.starts[row] :], left.starts[row + 1] - left.starts[row]
    size, is_dense = np.uint32(0), length * len(columns) > product.width * len(starts) // 4
    for at in range(length):
        if at + 8 < len(ahead):  # Most of the time would go to waiting for memory.
            prefetch(starts, ahead[at + 8])
            soon = starts[ahead[at + 2]]
            for line in range(soon, min(starts[ahead[at + 2] + 1], soon + 256), 16):
                prefetch(columns, line)
        cells = range(np.uint64(starts[ahead[at]]), np.uint64(starts[ahead[at] + 1]))
        if is_weighted:
            weight = left.values[left.starts[row] + at] if len(left.values) else 1.0
            weight *= factors[ahead[at]] if len(factors) else 1.0
            for cell in cells:
                sums[columns[cell]] += weight * values[cell] if len(values) else weight
        if is_dense:
            for cell in cells:
                counts[columns[cell]] += 1
        else:
            for cell in cells:
                counted[size] = column = columns[cell]
                size += np.uint32(counts[column] == 0)  # No branch, which would be a coin toss.
                counts[column] += 1
    return DENSE if is_dense else signed(size)


@stage
def _cells(product: Product, row: int, noted: int, work: Work) -> int:
    """Empties the counts into cells, scaled but not yet raised to the power. Returns how many."""
    counts, sums, counted, is_weighted = work.counts, work.sums, work.counted, _is_weighted(product)
    columns, scores, shared = work.columns, work.scores, work.shared
    slope, _, row_factors, row_terms, column_factors, column_terms = product.scale
    if noted == DENSE:
        noted = 0
        for column in range(product.width):
            counted[noted] = column
            noted += counts[column] > 0
    for cell in range(noted):
        columns[cell] = key = counted[cell]
        shared[cell], scores[cell], counts[key] = counts[key], counts[key], 0
        if is_weighted:
            scores[cell], sums[key] = sums[key], 0
    if len(row_terms):
        factor, term = row_factors[row], row_terms[row]
        for cell in range(noted):
            key, total = columns[cell], scores[cell]
            scores[cell] = total / (
                slope * total + factor * column_factors[key] + term + column_terms[key]
            )
    return noted


@stage
def _raised(score: float, power: float) -> float:
    if power == 1:
        return score
    return score * score * score if power == 3 else float(score**power)


@stage
def add_terms(askers: Askers, asker: int, terms: Terms, width: int, work: Work, noted: int) -> int:
    """Adds the row of each of the asker's heard songs, times its weight, to the totals."""
    (starts, songs, weights), totals = askers.heard, work.totals
    is_counted = len(askers.is_counted) > 0 and askers.is_counted[asker]
    listed, listed_columns, listed_values = terms.listed
    for at in range(starts[asker], starts[asker + 1]):
        song, weight = songs[at], weights[at] if len(weights) else 1.0
        if weight == 0:
            continue
        if at + 6 < len(songs) and songs[at + 2] + 1 < len(listed):
            prefetch(listed, songs[at + 6])
            soon = listed[songs[at + 2]]
            for line in range(soon, min(listed[songs[at + 2] + 1], soon + 128), 16):
                prefetch(listed_columns, line)
                prefetch(listed_values, line)
                prefetch(listed_values, line + 8)
        own_total = totals[song] if len(askers.stands_in) else 0.0
        first, last = (listed[song], listed[song + 1]) if song + 1 < len(listed) else (0, 0)
        if first < last or not is_counted:
            noted = _add(listed_columns, listed_values, first, last, weight, width, work, noted)
        else:
            noted = _add_counted(terms.counted, song, weight, width, work, noted)
        if len(askers.stands_in) and askers.stands_in[at]:
            totals[song] = own_total
        if len(terms.boost_rows):
            boosts, row = terms.boosts, terms.boost_rows[song]
            first, last = boosts.starts[row], boosts.starts[row + 1]
            noted = _add(boosts.columns, boosts.values, first, last, weight, width, work, noted)
    return noted


@stage
def _add(
    columns: Array, values: Array, first: int, last: int, weight: float, width: int, work: Work,
    noted: int,
) -> int:  # fmt: skip
    totals, totalled = work.totals, work.totalled
    cells = range(np.uint64(first), np.uint64(last))
    if noted == DENSE or noted + last - first > width // 2:
        for cell in cells:
            totals[columns[cell]] += weight * values[cell]
        return DENSE
    size = np.uint64(noted)
    for cell in cells:
        totalled[size] = column = columns[cell]
        totals[column] += weight * values[cell]
        size += np.uint64(1)
    return signed(size)


@stage
def _add_counted(
    product: Product, row: int, weight: float, width: int, work: Work, noted: int
) -> int:
    touched, counts, totals = _count(product, row, work), work.counts, work.totals
    slope, power, row_factors, row_terms, column_factors, column_terms = product.scale
    if touched == DENSE and power == 1 and not _is_weighted(product):
        # The commonest heavy case, in one loop that the processor does several columns at a time.
        factor, term = row_factors[row], row_terms[row]
        for column in range(product.width):
            count = np.float64(counts[column])
            below = slope * count + factor * column_factors[column] + term + column_terms[column]
            totals[column] += weight * (count / below) if count else 0.0
            counts[column] = 0
        return DENSE
    size = _cells(product, row, touched, work)
    for cell in range(size if power != 1 else 0):
        work.scores[cell] = _raised(work.scores[cell], power)
    return _add(work.columns, work.scores, 0, size, weight, width, work, noted)


@stage
def _mark(hidden: Array, taken: Array, order: Order, work: Work, is_out: bool) -> None:
    for column in hidden:
        work.is_out[column] = is_out
    for column in taken:
        work.is_out[column] = is_out
        if order.cap:
            work.used[order.groups[column]] += 1 if is_out else -1


@stage
def _drain(noted: int, width: int, work: Work) -> int:
    """Empties the totals into cells. Returns how many."""
    totals, totalled, columns, scores = work.totals, work.totalled, work.columns, work.scores
    size = np.uint64(0)
    for at in range(np.uint64(width if noted == DENSE else noted)):
        columns[size] = column = np.uint32(at) if noted == DENSE else totalled[at]
        scores[size] = total = totals[column]
        size, totals[column] = size + np.uint64(total != 0), 0
    return signed(size)


@stage
def _pick(size: int, wanted: int, order: Order, work: Work) -> int:
    """As `_sort_best`, but for the cells that the cap allows."""
    keys, ties, depth = work.best_keys, work.best_ties, min(wanted, size)
    while depth:
        found, length = _sort_best(size, depth, order, work), 0
        if not order.cap:
            return found
        for place in range(found):
            if length < wanted and _takes(work.columns[ties[place] & PLACE_BITS], order, work):
                keys[length], ties[length], length = keys[place], ties[place], length + 1
        for place in range(length):
            work.used[order.groups[work.columns[ties[place] & PLACE_BITS]]] -= 1
        if length == wanted or found < depth or depth == size:
            return length
        depth = min(8 * depth, size)
    return 0


@stage
def _sort_best(size: int, depth: int, order: Order, work: Work) -> int:
    """Sorts the best cells that are not out. Returns how many, which is at most `depth`.

    Their rounded scores go to `best_keys`, and their ranks and places to `best_ties`. Until the
    end, these are a heap with the worst first, which nearly every other cell fails to beat.
    """
    columns, scores, keys, ties = work.columns, work.scores, work.best_keys, work.best_ties
    ranks, is_plain, is_out, found = order.ranks, order.is_plain, work.is_out, 0
    keys[:depth] = floor = -np.inf
    last_score, key = np.nan, 0.0
    for cell in range(size):
        if scores[cell] >= floor and ranks[columns[cell]] >= 0 and not is_out[columns[cell]]:
            if scores[cell] != last_score:
                last_score, key = scores[cell], _rounded(scores[cell], is_plain)
            tie = signed(ranks[columns[cell]]) << 32 | cell
            if _is_worse(keys[0], ties[0], key, tie):
                _sink(keys, ties, depth, key, tie)
                # No score below the floor rounds to the worst key.
                found, floor = found + 1, keys[0] - abs(keys[0]) * 1e-9 - 2e-12 * is_plain
    for last in range(depth - 1, 0, -1):
        key, tie, keys[last], ties[last] = keys[last], ties[last], keys[0], ties[0]
        _sink(keys, ties, last, key, tie)
    return min(found, depth)


@stage
def _sink(keys: Array, ties: Array, size: int, key: float, tie: int) -> None:
    """Puts an entry into the heap, in place of the worst."""
    place = 0
    while 2 * place + 1 < size:
        left, right = 2 * place + 1, min(2 * place + 2, size - 1)
        child = left + _is_worse(keys[right], ties[right], keys[left], ties[left])
        if not _is_worse(keys[child], ties[child], key, tie):
            break
        keys[place], ties[place], place = keys[child], ties[child], child
    keys[place], ties[place] = key, tie


@stage
def _is_worse(key: float, tie: int, other_key: float, other_tie: int) -> bool:
    return (key < other_key) | ((key == other_key) & (tie > other_tie))


@stage
def _rounded(score: float, is_plain: bool) -> float:
    unit = 1e12 if is_plain else 10.0 ** float(10 - math.floor(math.log10(max(abs(score), 1e-298))))
    return math.copysign(float(np.floor(abs(score) * unit + 0.5)) / unit, score)


@stage
def _takes(column: int, order: Order, work: Work) -> bool:
    """Counts the column in its group, unless that is full."""
    if order.cap:
        if work.used[order.groups[column]] >= order.cap:
            return False
        work.used[order.groups[column]] += 1
    return True


@stage
def _fill(size: int, wanted: int, order: Order, work: Work) -> int:
    """Adds cells of 0 for the first fillers with none, enough for a list. Returns the new size."""
    columns, has_cell, end = work.columns, work.counts, size
    for cell in range(size):
        has_cell[columns[cell]] = 1
    for column in order.fillers:
        if not (has_cell[column] or work.is_out[column]) and _takes(column, order, work):
            columns[end], work.scores[end], end = column, 0, end + 1
            if end == size + wanted:
                break
    for cell in range(size):
        has_cell[columns[cell]] = 0
    for cell in range(size, end if order.cap else size):
        work.used[order.groups[columns[cell]]] -= 1
    return end


@stage
def deal(keys: Array, values: Array, ends: Array, piles: Array) -> None:
    """Puts each value at the end of its key's pile, and moves that end on."""
    for at, key in enumerate(keys):
        piles[ends[key]] = values[at]
        ends[key] += 1


@compiled
def nearby(
    songs: Array, is_first: Array, plays: Array, closeness: Array
) -> tuple[Array, Array, Array]:
    """A row for each of `plays`: the songs before and after it in its session, each where nearest.

    `closeness` has a row for the steps before, and one for those after.
    """
    starts, end, room = np.zeros(len(plays) + 1, np.int64), 0, len(plays) * closeness.size
    columns, values = np.empty(room, np.uint32), np.empty(room)
    for row, play in enumerate(plays):
        if row + 4 < len(plays):
            prefetch(songs, plays[row + 4])
            prefetch(is_first, plays[row + 4])
        for side in range(2):
            at, first = np.int64(play), end
            for gain in closeness[side]:
                if gain == 0 or is_first[at + side]:
                    break
                at, is_new = at + 2 * side - 1, True
                for earlier in range(first, end):
                    is_new &= columns[earlier] != songs[at]
                columns[end], values[end], end = songs[at], gain, end + is_new
        starts[row + 1] = end
    return starts, columns[:end], values[:end]
