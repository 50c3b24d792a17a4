"""The kernel keeps what a dense product and a full sort would."""

from collections import Counter

import numba
import numpy as np
import pytest

from songrec_sql.models import kernel
from songrec_sql.models.kernel import Order, Scale, Sparse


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


def best(scores, terms, may_list, order, depth):
    used, cells = Counter(), []
    columns = np.flatnonzero(may_list & (order.ranks >= 0))
    for column in columns[np.lexsort((order.ranks[columns], -scores[columns].round(10)))]:
        used[order.groups[column]] += 1
        if len(cells) < depth and (not order.cap or used[order.groups[column]] <= order.cap):
            cells.append((column, pytest.approx(scores[column], rel=1e-12), terms[column]))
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
        sparse(hidden, False),
        np.argsort(ranks)[(ranks < 0).sum() : width * fills].astype("u4"),
        random.integers(min(width, random.choice([2, 40])), size=width).astype("u4"),
        int(random.choice([0, 0, 1, 3])),
    )
    rows, depths = random.permutation(8), random.choice([1, 3, 10, 50], 8)
    found = kernel.product(sparse(left), sparse(right), rows, depths, Scale(), order, True)
    scores, terms = left @ right, (left != 0).astype(int) @ (right != 0)
    assert rows_of(found) == [
        best(scores[row], terms[row], (fills | (terms[row] > 0)) & (hidden[row] == 0), order, depth)
        for row, depth in zip(rows, depths, strict=True)
    ]


@pytest.mark.parametrize("seed", range(24))
def test_scaled_counts_cut_and_whole(seed):
    random = np.random.default_rng(seed)
    listens = some(random, (30, 600), random.choice([0.01, 0.1, 0.6]))
    factors = random.choice([0.25, 0.5, 1], 30) if seed % 2 else np.zeros(0)
    counts = listens.sum(0) + 1.0
    numbers = np.stack([np.sqrt(counts) * (seed % 3 == 0), counts], 1)
    scale = Scale(random.choice([-1.0, 0, 0.3]), random.choice([1, 0.5, 2.0]), numbers, numbers)
    order = Order(random.permutation(600).astype("i4"), False, groups=np.zeros(600, "u4"))
    terms = listens.T @ listens
    sums = (listens.T * factors) @ listens if len(factors) else terms
    divisors = scale.slope * sums + np.outer(*[numbers[:, 0]] * 2) + counts + counts[:, None]
    scores, rows = (sums / divisors) ** scale.power, np.arange(5)
    by_user = sparse(listens, False)._replace(factors=factors)
    by_song = Sparse(*kernel.transposed(by_user, 600))
    for depth, is_cut in ((7, True), (600, False)):
        found = kernel.product(by_song, by_user, rows, np.full(5, depth), scale, order, is_cut)
        for row, cells in enumerate(rows_of(found)):
            expected = best(scores[row], terms[row], terms[row] > 0, order, depth)
            assert cells == expected if is_cut else sorted(cells) == sorted(expected)


@pytest.mark.parametrize(("is_plain", "size"), [(True, 1), (False, 1), (False, 1e-20)])
def test_thousands_of_scores_that_round_alike_go_by_rank(is_plain, size):
    random = np.random.default_rng(0)
    right = size * (0.3 + 1e-15 * random.integers(5, size=(1, 5000)))
    order = Order(random.permutation(5000).astype("i4"), is_plain)
    left, rows, depths = sparse(np.ones((1, 1))), np.arange(1), np.full(1, 10)
    columns = kernel.product(left, sparse(right), rows, depths, Scale(), order, True)[1]
    assert order.ranks[columns].tolist() == list(range(10))


def test_it_compiles_with_nowhere_to_keep_the_machine_code():
    with_no_file = eval("lambda number: number + 1")
    assert kernel.compiled(with_no_file)(1) == 2


@pytest.mark.parametrize("suffix", [".nbi", ".nbc"])
def test_a_damaged_cache_is_compiled_again(tmp_path, monkeypatch, suffix):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))

    def double(number):
        return 2 * number

    assert kernel.compiled(double)(2) == 4
    [file] = tmp_path.rglob(f"*{suffix}")
    file.write_bytes(b"")
    assert kernel.compiled(double)(3) == 6
    assert file.stat().st_size
