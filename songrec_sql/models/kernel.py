"""A sparse product that keeps the best cells of each row. It knows no measure, filter or name."""

from __future__ import annotations

import heapq
import math
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir  # type: ignore[import-untyped]
from numba.core.caching import FunctionCache
from numba.extending import intrinsic
from numpy.typing import NDArray

Array = NDArray[Any]
Function = TypeVar("Function", bound=Callable[..., Any])

# Columns this near have much the same scale, so the least of theirs rules most cells out cheaply.
BAND = np.uint32(512)
FEW = 200  # Up to here, counting sorts cells faster than a heap.


class Sparse(NamedTuple):
    """Row r has columns[starts[r]:starts[r + 1]]. Without `values`, every cell is 1."""

    starts: Array  # int64
    columns: Array  # uint32
    values: Array = np.zeros(0)
    factors: Array = np.zeros(0)  # On the right of a product, each multiplies a whole row.


class Scale(NamedTuple):
    """Turns a sum s into (s / (slope * s + row[0] * column[0] + row[1] + column[1])) ** power.

    `rows` and `columns` have those two numbers for each. Without them, a cell scores its sum.
    """

    slope: float = 0.0
    power: float = 1.0
    rows: Array = np.zeros((0, 2))
    columns: Array = np.zeros((0, 2))


class Order(NamedTuple):
    """Cells go by rounded score, then by their column's rank. A column of rank -1 is left out."""

    ranks: Array  # int32
    is_plain: bool  # Rounds to 12 decimals, and not to 11 significant digits.
    hidden: Sparse = Sparse(np.zeros(0, "i8"), np.zeros(0, "u4"))  # Left out of their row.
    fillers: Array = np.zeros(0, "u4")  # Columns in order of rank, which score 0 with no cell.
    groups: Array = np.zeros(0, "u4")  # A row keeps at most `cap` columns of one group.
    cap: int = 0
    diagonal_first: bool = False


class Cells(NamedTuple):
    columns: Array
    scores: Array
    terms: Array


@cast(Callable[[Any], Callable[[Array, int], None]], intrinsic)
def _prefetch(_: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), ir.IntType(8).as_pointer())
        flags = [ir.IntType(32)(flag) for flag in (0, 3, 1)]  # To read, to keep, of data.
        kind = ir.FunctionType(ir.VoidType(), [value.type for value in (address, *flags)])
        builder.call(
            builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=kind), [address, *flags]
        )

    return numba.void(array, index), generate


class _MachineCode(FunctionCache):
    """Numba's cache, which starts afresh if one of its files is damaged."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            return super().load_overload(sig, target_context)  # type: ignore[no-untyped-call]
        except Exception:  # A damaged pickle can raise anything.
            self.flush()  # type: ignore[no-untyped-call]
            return None


def compiled(function: Function) -> Function:
    dispatcher = numba.njit(nogil=True, error_model="numpy")(function)
    with suppress(RuntimeError):  # There is no folder to keep the machine code in.
        dispatcher._cache = _MachineCode(function)  # type: ignore[attr-defined, no-untyped-call]
    return cast(Function, dispatcher)


@compiled
def product(
    left: Sparse,
    right: Sparse,
    rows: Array,
    depths: Array,
    scale: Scale,
    order: Order,
    is_cut: bool,
) -> tuple[Array, Array, Array, Array]:
    """For each of `rows`, the best depths[i] cells in order or, unless `is_cut`, all in any order.

    Returns each row's number of cells, and the cells' columns, scores and numbers of terms.
    """
    width, room, end = len(order.ranks), depths.sum(), 0
    least = np.full((width // BAND + 1, 2), np.inf)
    terms, touched = np.zeros(width, np.uint32), np.empty(width + 1, np.uint32)
    sums = np.zeros(width * (len(left.values) + len(right.values) + len(right.factors) > 0))
    found, kept = _cells(width + 1), _cells(room)
    ranks, best, everything = order.ranks.copy(), np.empty_like(touched), np.empty_like(terms)
    lengths, used = np.zeros(len(rows), np.int64), np.zeros(len(order.groups), np.uint32)
    for column in range(width):
        everything[column] = column
        for part in range(2):
            number = scale.columns[column, part] if len(scale.rows) else 0.0
            least[column // BAND, part] = min(least[column // BAND, part], number)
    for place, row in enumerate(rows):
        depth, count = depths[place], _add_row(left, right, row, terms, sums, touched)
        hidden = order.hidden.columns[:0]
        if len(order.hidden.starts):
            hidden = order.hidden.columns[order.hidden.starts[row] : order.hidden.starts[row + 1]]
        for column in hidden:
            ranks[column] = -1
        cells = everything if count < 0 else touched[:count]
        enough = depth if is_cut and not order.cap else width
        size = _collect(row, cells, terms, sums, scale, least, ranks, order, enough, found)
        length = _best(row, found, size, depth, order, used, best) if is_cut else size
        if len(order.fillers) and (length < depth or found.scores[best[length - 1]] <= 0):
            size = _fill(found, size, depth, ranks, order, used)
            length = _best(row, found, size, depth, order, used, best)
        for at in best[:length] if is_cut else everything[:length]:
            kept.columns[end], kept.scores[end] = found.columns[at], found.scores[at]
            kept.terms[end] = found.terms[at]
            end += 1
        lengths[place] = length
        for column in hidden:
            ranks[column] = order.ranks[column]
    return lengths, kept.columns[:end], kept.scores[:end], kept.terms[:end]


@compiled
def _cells(room: int) -> Cells:
    return Cells(np.empty(room, np.uint32), np.empty(room), np.empty(room, np.uint32))


@compiled
def _add_row(
    left: Sparse, right: Sparse, row: int, terms: Array, sums: Array, touched: Array
) -> int:
    """Adds up one row. Returns how many columns it noted in `touched`, or -1 for too many."""
    starts, columns, values, factors = right
    ahead = left.columns[left.starts[row] :]
    middles = ahead[: left.starts[row + 1] - left.starts[row]]
    count, is_dense = np.uint32(0), len(middles) * len(columns) > len(terms) * len(starts) // 4
    for at, middle in enumerate(middles):
        if at + 8 < len(ahead):  # Most of the time would go to waiting for memory.
            _prefetch(starts, ahead[at + 8])
            soon, end = starts[ahead[at + 2]], starts[ahead[at + 2] + 1]
            for line in range(soon, min(end, soon + 256), 16):
                _prefetch(columns, line)
                if len(values):
                    _prefetch(values, line)
                    _prefetch(values, line + 8)
        first, last = np.uint64(starts[middle]), np.uint64(starts[middle + 1])
        weight = left.values[left.starts[row] + at] if len(left.values) else 1.0
        weight *= factors[middle] if len(factors) else 1.0
        if len(values):  # In one pass, so that both arrays' misses of the cache overlap.
            for cell in range(first, last):
                touched[count] = column = columns[cell]
                count += np.uint32(terms[column] == 0)
                terms[column] += 1
                sums[column] += weight * values[cell]
            continue
        for cell in range(first, last if len(sums) else first):
            sums[columns[cell]] += weight
        if is_dense:
            for cell in range(first, last):
                terms[columns[cell]] += 1
        else:
            for cell in range(first, last):
                touched[count] = column = columns[cell]
                count += np.uint32(terms[column] == 0)  # No branch, which would be a coin toss.
                terms[column] += 1
    return -1 if is_dense else int(count)


@compiled
def _collect(
    row: int, cells: Array, terms: Array, sums: Array, scale: Scale, least: Array, ranks: Array,
    order: Order, enough: int, found: Cells,
) -> int:  # fmt: skip
    """Empties the sums into `found`, less cells that `enough` others are sure to beat."""
    is_scaled, slope, numbers = len(scale.rows) > 0, scale.slope, scale.columns
    factor, term = (scale.rows[row, 0], scale.rows[row, 1]) if is_scaled else (0.0, 1.0)
    columns, scores, counts = found
    first = row if order.diagonal_first else -1
    size, limit = 0, 4 * enough + 32
    floor, last, last_rank = -np.inf, np.nan, 0.0
    for column in cells:
        count = terms[column]
        total, terms[column] = float(count), 0
        if len(sums):
            total, sums[column] = sums[column], 0
        if count == 0:
            continue
        divisor, band = term + slope * total, column // BAND
        bound = divisor + factor * least[band, 0] + least[band, 1] if is_scaled else 1.0
        loses = total < floor * bound or (total <= last * bound and ranks[column] > last_rank)
        if loses and floor > 0 and column != first:
            continue
        if is_scaled:
            divisor += factor * numbers[column, 0] + numbers[column, 1]
        score, rank = total / divisor, ranks[column]
        columns[size], scores[size], counts[size] = column, score, count
        passes = (score >= floor) & ((score != last) | (rank <= last_rank))
        size += (passes | (column == first)) & (rank >= 0)
        if size == limit:
            size, floor, last, last_rank = _cut(found, size, enough, first, order)
            limit = max(limit, 2 * size)
    if size > enough:
        size = _cut(found, size, enough, first, order)[0]
    for at in range(size * (scale.power != 1)):
        scores[at] **= scale.power
    return size


@compiled
def _cut(
    found: Cells, size: int, enough: int, first: int, order: Order
) -> tuple[int, float, float, float]:
    """Keeps `enough` cells, and those a little below them, which can round to the same.

    Returns their number, the floor, and the score and rank of the last that is sure to stay.
    """
    columns, scores, counts = found
    last = _largest(scores[:size].copy(), enough)
    floor = last * (1 - 1e-8) - 2e-12 * order.is_plain
    if floor <= 0:
        return size, -np.inf, np.nan, 0.0
    tied, ties, kept = np.empty(size), 0, 0
    for at in range(size):
        tied[ties] = -order.ranks[columns[at]]
        ties += scores[at] == last
        enough -= scores[at] > 2 * last - floor
    last_rank = -_largest(tied[:ties], enough) if ties > enough else np.inf
    for at in range(size):
        column, score = columns[at], scores[at]
        columns[kept], scores[kept], counts[kept] = column, score, counts[at]
        passes = (score >= floor) & ((score != last) | (order.ranks[column] <= last_rank))
        kept += passes | (column == first)
    return kept, floor, last, last_rank


@compiled
def _largest(values: Array, nth: int) -> float:
    """The nth largest of the values, which it overwrites. NumPy's is slow on few and on ties."""
    while True:
        pivot, above, below = values[len(values) // 2], 0, 0
        for value in values:
            above, below = above + (value > pivot), below + (value < pivot)
        if above < nth <= len(values) - below:
            return float(pivot)
        sign, size = 1 if nth <= above else -1, 0
        nth -= 0 if nth <= above else len(values) - below
        for value in values:
            values[size] = value
            size += sign * value > sign * pivot
        values = values[:size]


@compiled
def _best(
    row: int, found: Cells, size: int, wanted: int, order: Order, used: Array, best: Array
) -> int:
    """Puts the places in `found` of the best cells into `best`, in order. Returns how many."""
    keys, ranks, last_score, key, length = np.empty(size), np.empty(size, np.int32), np.nan, 0.0, 0
    for at in range(size):
        column, score = found.columns[at], found.scores[at]
        if score != last_score:
            unit = 1e12
            if score and not order.is_plain:
                unit = 10.0 ** min(10 - math.floor(math.log10(abs(score))), 308)
            last_score, key = score, np.rint(score * unit) / unit
        is_first = order.diagonal_first and column == row
        keys[at], ranks[at] = np.inf if is_first else key, order.ranks[column]
    if size <= FEW and not order.cap:  # Counting each cell's betters has no branch to mispredict.
        for at in range(size):
            key, rank, place = keys[at], ranks[at], 0
            for other in range(size):
                place += (keys[other] > key) | ((keys[other] == key) & (ranks[other] < rank))
            best[place] = at
        return min(size, wanted)
    heap = [(-keys[at], int(ranks[at]) * 2**32 | at) for at in range(size)]
    heapq.heapify(heap)
    while heap and length < wanted:
        best[length] = at = heapq.heappop(heap)[1] & 0xFFFFFFFF
        length += not order.cap or _takes(found.columns[at], order, used)
    for at in range(length * (order.cap > 0)):
        used[order.groups[found.columns[best[at]]]] = 0
    return length


@compiled
def _takes(column: int, order: Order, used: Array) -> bool:
    """Counts the column in its group, unless that is full."""
    if order.cap:
        if used[order.groups[column]] == order.cap:
            return False
        used[order.groups[column]] += 1
    return True


@compiled
def _fill(found: Cells, size: int, wanted: int, ranks: Array, order: Order, used: Array) -> int:
    """Adds the first fillers that have no cell, enough to fill the row. Returns the new size."""
    end = size
    for column in found.columns[:size]:
        ranks[column] = -1
    for column in order.fillers:
        if ranks[column] >= 0 and _takes(column, order, used):
            found.columns[end], found.scores[end], found.terms[end] = column, 0, 0
            end += 1
            if end == size + wanted:
                break
    for column in found.columns[:end]:
        ranks[column] = order.ranks[column]
        if order.cap:
            used[order.groups[column]] = 0
    return end


@compiled
def transposed(matrix: Sparse, width: int) -> tuple[Array, Array]:
    """The starts and the columns of the matrix turned on its side."""
    starts, rows = np.zeros(width + 2, np.int64), np.empty(len(matrix.columns), np.uint32)
    for column in matrix.columns:
        starts[column + 2] += 1
    for column in range(width):
        starts[column + 2] += starts[column + 1]
    for row in range(len(matrix.starts) - 1):
        for column in matrix.columns[matrix.starts[row] : matrix.starts[row + 1]]:
            rows[starts[column + 1]] = row
            starts[column + 1] += 1
    return starts[:-1], rows
