"""Makes users' text safe to draw: literal, short, and in fonts that have its letters."""

from __future__ import annotations

import logging
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from matplotlib import font_manager, rcParams

log = logging.getLogger("songrec_sql")


class Lettering:
    def __init__(self, texts: Iterable[str]) -> None:
        """Adds installed fonts to the usual one until they have all letters of these texts."""
        families = list(rcParams["font.family"])
        usual = font_manager.findfont(font_manager.FontProperties())
        self._missing = _lacked_by(usual, set(_printable("".join(texts))))
        for font in sorted(font_manager.fontManager.ttflist, key=lambda font: font.fname):
            is_regular = (font.style, font.weight) == ("normal", 400)
            # Matplotlib's font of last resort has a placeholder for every letter.
            if self._missing and is_regular and not font.name.startswith("Last Resort"):
                with suppress(OSError, RuntimeError):  # Matplotlib's list may be out of date.
                    if (missing := _lacked_by(font.fname, self._missing)) != self._missing:
                        self._missing = missing
                        families.append(font.name)
        if self._missing:
            log.warning("No installed font has some letters of the titles. They are drawn as ?.")
        self.style: dict[str, Any] = {"family": families, "parse_math": False, "usetex": False}

    def fitted(self, text: str, width: int) -> str:
        """The text on one line, at most as wide as so many Latin letters."""
        text = "".join("?" if letter in self._missing else letter for letter in _printable(text))
        for end, letter in enumerate(text):
            width -= 2 if unicodedata.east_asian_width(letter) in "WF" else 1
            if width < 0:
                return text[: end - 1].rstrip() + "…"
        return text


def _printable(text: str) -> str:
    return "".join(letter if letter.isprintable() else " " for letter in text)


def _lacked_by(font_file: str, letters: set[str]) -> set[str]:
    font = font_manager.get_font(font_file)
    return {letter for letter in letters if not font.get_char_index(ord(letter))}
