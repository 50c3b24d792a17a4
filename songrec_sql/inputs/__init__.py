"""Reads listens, metadata and lists as people have them, into temporary DuckDB relations."""

from songrec_sql.inputs.frames import is_frame
from songrec_sql.inputs.history import stage_history
from songrec_sql.inputs.listens import StagedListens, stage_listens
from songrec_sql.inputs.lists import read_ids, stage_mismatches
from songrec_sql.inputs.options import ReadOptions, Scratch, Source
from songrec_sql.inputs.tracks import open_metadata, stage_titles

__all__ = [
    "ReadOptions",
    "Scratch",
    "Source",
    "StagedListens",
    "is_frame",
    "open_metadata",
    "read_ids",
    "stage_history",
    "stage_listens",
    "stage_mismatches",
    "stage_titles",
]
