"""Keeps users' text from acting on a terminal."""

import re
from collections.abc import Callable

# C0 but the newline, DEL, C1, line separators, the marks that reorder text, and lone surrogates.
_UNSAFE = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def terminal_text(text: str) -> str:
    """The text with its control characters spelled out, as in `\\x1b`. Newlines stay."""
    return escape_controls(text, lambda control: control.encode("unicode_escape").decode())


def terminal_csv(text: str) -> str:
    """The same, but tabs stay too."""
    return escape_controls(text, lambda c: c if c == "\t" else terminal_text(c))


def terminal_json(text: str) -> str:
    """JSON without control characters, which still parses to the same values."""
    return escape_controls(text, lambda control: f"\\u{ord(control):04x}")


def escape_controls(text: str, spell: Callable[[str], str]) -> str:
    """The text with each control character in the spelling of some format."""
    return _UNSAFE.sub(lambda match: spell(match[0]), text)
