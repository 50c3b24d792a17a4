"""The matrices that EASE is solved from, fetched from the SQL that counts them."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from scipy.linalg import lapack

from songrec_sql.errors import OptionError
from songrec_sql.options.model import Model
from songrec_sql.store.store import Store

Array = NDArray[Any]

MOST_CELLS_AT_ONCE, BYTES_PER_CELL = 2_000_000, 200


class Gram(NamedTuple):
    """`cells` has the products from the diagonal up, and the shared listeners below it."""

    places: Array
    cells: Array


class Listens:
    """The whole matrix of songs by users."""

    def __init__(self, users: Array, songs: Array, values: Array) -> None:
        self.by_song = sparse.csr_array((values, (songs, users)))
        self._listeners = sparse.csr_array((np.ones(len(users), "i4"), (songs, users)))
        self._histories = self._listeners.T.tocsr()

    def shared(self, places: Array) -> Array:
        """How many listeners each of these songs shares with each song."""
        counts: Array = (self._listeners[places] @ self._histories).toarray()
        return counts


class Matrices:
    """A song's place is its position in `songs`, which holds the keys, most listened first."""

    def __init__(self, store: Store, model: Model) -> None:
        self._store, self._model = store, model
        self.songs, self.heard_factors, self.candidate_factors = self._columns("ease/songs")
        self._listens: Listens | None = None
        engine = store.engine
        room = engine.memory_bytes() // (BYTES_PER_CELL * engine.threads())
        self._cells_at_once = min(MOST_CELLS_AT_ONCE, room)

    def slices(self, places: Array, width: int) -> list[Array]:
        """Cuts rows of this width into as many as a thread can work on at once."""
        size = max(1, self._cells_at_once // width)
        return [places[start : start + size] for start in range(0, len(places), size)]

    def gram(self, places: Array, *, of_users: bool = False, earlier: Gram | None = None) -> Gram:
        """For these ascending places. The cells that `earlier` has are not counted again."""
        side = self._store.state.sizes.users if of_users else len(places)
        matrix = np.zeros((side, side))
        known = np.zeros(0, int)
        if earlier:
            _, known, there = np.intersect1d(places, earlier.places, return_indices=True)
            for part in self.slices(np.arange(len(known)), side):
                matrix[np.ix_(known[part], known)] = earlier.cells[np.ix_(there[part], there)]
        # SQL gives rows up to the diagonal, so with the known songs first it can skip theirs.
        order = np.concatenate([known, np.setdiff1d(np.arange(side), known)])
        self._name(places if of_users else places[order])
        self._store.run("ease/gram_lists", model=self._model, of_users=of_users, first=len(known))
        for rows in self.slices(np.arange(len(known), side), side):
            row, column, product, shared = self._columns("ease/gram", first=rows[0], last=rows[-1])
            low, high = np.minimum(order[row], order[column]), np.maximum(order[row], order[column])
            matrix[high, low] = shared
            matrix[low, high] = product
        return Gram(places, matrix)

    def inverse(self, matrix: Array) -> Array:
        """Turns a Gram matrix's products into its regularized inverse, in place."""
        matrix[np.diag_indices(len(matrix))] += self._model.regularization
        # The transpose is in LAPACK's order, so both steps work in place, on one triangle.
        factor, failed = lapack.dpotrf(matrix.T, lower=True, clean=False, overwrite_a=True)
        if failed:
            raise OptionError(f"There is no solution for {self._model}. Raise the regularization.")
        inverse: Array = lapack.dpotri(factor, lower=True, overwrite_c=True)[0]
        return inverse.T

    def listens(self) -> Listens:
        if self._listens is None:
            self._name(np.arange(len(self.songs)))
            self._listens = Listens(*self._columns("ease/cells"))
        return self._listens

    def related(self, places: Array, *, by_cosine: bool) -> Array:
        """These places, then all others, the most related to them first."""
        self._name(places)
        [ordered] = self._columns("ease/related_songs", exponent=0.5 if by_cosine else 0)
        return np.concatenate([places, ordered[~np.isin(ordered, places)]])

    def _columns(self, template: str, **context: object) -> list[Array]:
        query = self._store.render(template, model=self._model, **context)
        cursor = self._store.engine.connection.execute(query)
        return [np.asarray(column) for column in cursor.fetchnumpy().values()]

    def _name(self, places: Array) -> None:
        """Makes these songs the relation ease_songs."""
        numbers = np.arange(len(places), dtype="i4")
        frame = pd.DataFrame({"song_key": self.songs[places], "song_place": numbers})
        self._store.engine.connection.register("ease_songs", frame)


def unfold(matrix: Array, places: Array) -> tuple[Array, Array]:
    """Whole rows of the two symmetric matrices that are kept above and below one diagonal."""
    across, down = matrix[places], matrix[:, places].T
    is_above = np.arange(len(matrix)) > places[:, None]
    return np.where(is_above, across, down), np.where(is_above, down, across)
