"""What a caller hands to the readers."""

from __future__ import annotations

import logging
import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from songrec_sql.options.data import ReadOptions as ReadOptions

if TYPE_CHECKING:
    import pandas as pd

Location: TypeAlias = str | os.PathLike[str]
"""A file, a pipe, a folder of Parquet files, or "-" for standard input."""

Source: TypeAlias = "Location | pd.DataFrame"

Scratch: TypeAlias = Callable[[], Path]
"""Gives a private temporary folder, which the caller removes."""

log = logging.getLogger("songrec_sql")
