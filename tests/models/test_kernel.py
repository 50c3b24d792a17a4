"""The kernel keeps what a dense product and a full sort would."""

from collections import Counter

import numba
import numpy as np
import pytest

from songrec_sql.models import kernel
from songrec_sql.models.compiling import compiled
from songrec_sql.models.shapes import Askers, Order, Product, Scale, Sparse, Terms, Work


def sparse(dense, has_values=True):
    rows, columns = np.nonzero(dense)
    starts = np.searchsorted(rows, np.arange(len(dense) + 1))
    values = dense[rows, columns].astype(float) if has_values else np.zeros(0)
    return Sparse(starts, columns.astype("u4"), values)


def some(random, shape, share, values=(1,)):
    return random.choice(values, shape) * (random.random(shape) < share)


def rows_of(found):
    lengths, *arrays = found
    cells = list(zip(*(array.tolist() for array in arrays), strict=True))
    return [cells[end - size : end] for size, end in zip(lengths, lengths.cumsum(), strict=True)]


def best(scores, others, may_list, order, depth):
    used, cells = Counter(), []
    columns = np.flatnonzero(may_list & (order.ranks >= 0))
    for column in columns[np.lexsort((order.ranks[columns], -scores[columns].round(10)))]:
        used[order.groups[column]] += 1
        if len(cells) < depth and (not order.cap or used[order.groups[column]] <= order.cap):
            cells.append((column, pytest.approx(scores[column], rel=1e-12), others[column]))
    return cells


@pytest.mark.parametrize("seed", range(60))
def test_lists_with_ties_negative_values_caps_hidden_columns_and_fillers(seed):
    random = np.random.default_rng(seed)
    width, fills = random.choice([1, 9, 300, 4000]), seed % 3 > 0
    values = [(1,), (0.5, 1, 2), (-1, -0.25, 0.25, 1), (-1,), np.arange(1, 999) / 64][seed % 5]
    left = some(random, (8, 6), 0.5, (1, 2))
    right = some(random, (6, width), random.choice([0.02, 0.3, 1]), values)
    hidden = some(random, (8, width), random.choice([0, 0.2, 0.95]))
    ranks = np.where(random.random(width) < 0.2, -1, random.permutation(width)).astype("i4")
    order = Order(
        ranks,
        seed % 2 == 0,
        np.argsort(ranks)[(ranks < 0).sum() : width * fills].astype("u4"),
        random.integers(min(width, random.choice([2, 40])), size=width).astype("u4"),
        int(random.choice([0, 0, 1, 3])),
    )
    askers, work = Askers(sparse(left), sparse(hidden, False)), Work.of(width)
    scores = left @ right
    for n in (1, 3, 50):
        found = kernel.lists(askers, 0, 8, Terms(sparse(right)), order, n, work, 0)
        assert rows_of(found) == [
            best(row, list(map(pytest.approx, row)), (fills | (row != 0)) & (out == 0), order, n)
            for row, out in zip(scores, hidden, strict=True)
        ]


@pytest.mark.parametrize("seed", range(24))
def test_scaled_counts_cut_and_whole(seed):
    random = np.random.default_rng(seed)
    listens = some(random, (30, 600), random.choice([0.01, 0.1, 0.6]))
    factors = random.choice([0.25, 0.5, 1], 30) if seed % 2 else np.zeros(0)
    counts = listens.sum(0) + 1.0
    roots = np.sqrt(counts) * (seed % 3 == 0)
    slope, power = random.choice([-1.0, 0, 0.3]), random.choice([1, 0.5, 3.0])
    scale = Scale(slope, power, roots, counts, roots, counts)
    order = Order(random.permutation(600).astype("i4"), False, groups=np.zeros(600, "u4"))
    terms = listens.T @ listens
    sums = (listens.T * factors) @ listens if len(factors) else terms
    divisors = scale.slope * sums + np.outer(roots, roots) + counts + counts[:, None]
    scores, rows = (sums / divisors) ** scale.power, np.arange(5)
    product = Product(sparse(listens.T, False), sparse(listens, False), 600, factors, scale)
    work = Work.of(600)
    for row, cells in enumerate(rows_of(kernel.whole_rows(product, rows, 5 * 600, work))):
        assert sorted(cells) == sorted(best(scores[row], terms[row], terms[row] > 0, order, 600))
    for row, cells in enumerate(rows_of(kernel.nearest(product, 0, 5, order, 7, work))):
        is_other = (terms[row] > 0) & (np.arange(600) != row)
        assert cells[1:] == best(scores[row], terms[row], is_other, order, 7)


@pytest.mark.parametrize(("is_plain", "size"), [(True, 1), (False, 1), (False, 1e-20)])
def test_thousands_of_scores_that_round_alike_go_by_rank(is_plain, size):
    random = np.random.default_rng(0)
    right = size * (0.3 + 1e-15 * random.integers(5, size=(1, 5000)))
    order = Order(random.permutation(5000).astype("i4"), is_plain)
    askers = Askers(sparse(np.ones((1, 1))))
    columns = kernel.lists(askers, 0, 1, Terms(sparse(right)), order, 10, Work.of(5000), 0)[1]
    assert order.ranks[columns].tolist() == list(range(10))


def test_it_compiles_with_nowhere_to_keep_the_machine_code():
    with_no_file = eval("lambda number: number + 1")
    assert compiled(with_no_file)(1) == 2


@pytest.mark.parametrize("suffix", [".nbi", ".nbc"])
def test_a_damaged_cache_is_compiled_again(tmp_path, monkeypatch, suffix):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))

    def double(number):
        return 2 * number

    assert compiled(double)(2) == 4
    [file] = tmp_path.rglob(f"*{suffix}")
    file.write_bytes(b"")
    assert compiled(double)(3) == 6
    assert file.stat().st_size
