"""Reads listens, metadata and lists as people have them, into temporary DuckDB relations."""

from songrec_sql.inputs.history import stage_history
from songrec_sql.inputs.listens import StagedListens, stage_listens
from songrec_sql.inputs.lists import read_ids, stage_mismatches
from songrec_sql.inputs.options import ReadOptions, Scratch, Source
from songrec_sql.inputs.tracks import stage_tracks

__all__ = [
    "ReadOptions",
    "Scratch",
    "Source",
    "StagedListens",
    "read_ids",
    "stage_history",
    "stage_listens",
    "stage_mismatches",
    "stage_tracks",
]
