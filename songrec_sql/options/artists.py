"""The options of a question about artists: the counted measures and their settings."""

from dataclasses import replace
from typing import Annotated, TypedDict

from songrec_sql.options.asking import Length
from songrec_sql.options.kinds import Choice, declared
from songrec_sql.options.measures import MEASURES
from songrec_sql.options.model import MeasureOptions

_SETTINGS = declared(MeasureOptions)
_COUNTED = sorted(MEASURES.keys() - {"ease"})


class ArtistLength(TypedDict, total=False):
    n: Annotated[int, replace(declared(Length)["n"], help="How many artists.")]


class ArtistOptions(TypedDict, total=False):
    measure: Annotated[
        str | None, Choice("How similar two artists are.", _COUNTED, when_unset="jaccard")
    ]
    shrink: Annotated[float | None, _SETTINGS["shrink"]]
    alpha: Annotated[
        float | None, replace(_SETTINGS["alpha"], help="For asymmetric, tversky and rp3beta.")
    ]
    beta: Annotated[float | None, replace(_SETTINGS["beta"], help="For tversky and rp3beta.")]
    power: Annotated[
        float | None, replace(_SETTINGS["power"], help="Raises each similarity to this.")
    ]
