"""What a caller hands to the readers."""

from __future__ import annotations

import logging
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

if TYPE_CHECKING:
    import pandas as pd

Location: TypeAlias = str | os.PathLike[str]
"""A file, a pipe, a folder of Parquet files, or "-" for standard input."""

Source: TypeAlias = "Location | pd.DataFrame"

Scratch: TypeAlias = Callable[[], Path]
"""Gives a private temporary folder, which the caller removes."""

log = logging.getLogger("songrec_sql")


@dataclass(frozen=True)
class ReadOptions:
    """How to read listens and metadata. A column is given by name, or by position from 1."""

    user_column: str | None = None
    song_column: str | None = None
    plays_column: str | None = None
    encoding: str = "utf-8"
    skip_bad_rows: bool = False
