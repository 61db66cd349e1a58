"""A model's estimates for each part of some files."""

import sys
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

import linloss
from linloss._base.errors import Message
from linloss._base.terminal import show
from linloss._base.types import Floats, Missing
from linloss._cli.models import columns_of
from linloss._engine.batches import checked_batches, coder_for
from linloss._engine.passes import job_for, run_job
from linloss._inputs.data import NO_Y, check_data
from linloss._inputs.faults import no_rows
from linloss._inputs.theta import check_theta
from linloss._sources.files.base import Part
from linloss._sources.files.table import Files
from linloss._sources.table import Piece


class Estimated(NamedTuple):
    part: Part
    y_hat: Floats


@dataclass
class _OnePiece:
    """The piece that was read last, as a table."""

    names: list[str]
    piece: Piece

    def column_names(self) -> list[str]:
        return self.names

    def read(self, names: Sequence[Any], keys: Sequence[Any] = ()) -> Iterator[Piece]:
        yield self.piece


class _Predictor:
    """Does what `linloss.predict` would for each piece, but prepares the model only once."""

    def __init__(self, theta: linloss.Theta, missing: Missing) -> None:
        self._table = _OnePiece(list(theta.w), Piece([], 0))
        self._data, candidates = check_data(self._table, NO_Y, check_theta(*theta), None, missing)
        self._job = job_for("predict", self._data, candidates)
        self._coders = {role: coder_for(role, keys) for role, keys in self._data.levels.items()}

    def predict(self, piece: Piece) -> Floats:
        self._table.piece = piece
        source, totals = self._data.source, self._job.start()
        y_hat, start = np.empty((piece.n_rows, 1)), 0
        for placed in checked_batches(source, self._data, self._coders):
            stop = start + placed.batch.n_rows
            run_job(self._job, placed, self._data, totals, y_hat[start:stop])
            start = stop
        return source.with_empty_rows(y_hat[:, 0])


def estimates_of(
    table: Files, theta: linloss.Theta, missing: Missing
) -> Generator[Estimated, None, None]:
    """Yield each part with its ŷ, and at the end say how many rows have none."""
    predictor, wanted = _Predictor(theta, missing), columns_of([theta])
    n_rows = n_skipped = 0
    with closing(table.parts(*wanted, whole=True)) as parts:
        for part in parts:
            y_hat = predictor.predict(part.piece)
            n_rows += part.piece.n_rows
            n_skipped += int(np.isnan(y_hat).sum()) - len(part.piece.empty_rows)
            if len(y_hat):
                yield Estimated(part, y_hat)
    if not n_rows:
        raise no_rows()
    if n_skipped:
        counts = {"n_skipped": n_skipped, "n": n_rows}
        note = Message("no estimate for {n_skipped} of {n} rows (missing values)", **counts)
        if wanted.keys:
            note = Message(
                "no estimate for {n_skipped} of {n} rows (missing values or unknown levels)",
                **counts,
            )
        show(f"linloss: {note}", sys.stderr)
