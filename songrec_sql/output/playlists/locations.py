"""A song's location is a URL, or a path in the style of POSIX or of Windows, on any system."""

import re
from urllib.parse import quote

# Not any scheme, since "Live:1999.mp3" is a file's name.
_URL = re.compile(r"[a-z][a-z\d+.-]+://|file:/|spotify:\w+:", re.IGNORECASE | re.ASCII)
_WINDOWS = re.compile(r"[A-Za-z]:([\\/]|\Z)|\\\\")
_URL_PARTS = re.compile(r"(\w+://\[[\w:.]+\])?([^#]*)(#?)(.*)", re.DOTALL | re.ASCII)
_URL_SIGNS = "%/:?@!$&'()*+,;="


def is_url(location: str) -> bool:
    return bool(_URL.match(location))


def is_relative(location: str) -> bool:
    return not (location.startswith("/") or is_url(location) or _WINDOWS.match(location))


def rooted(location: str, prefix: str | None) -> str:
    """A relative path under the prefix, in the prefix's style. Other locations stay as they are."""
    if not (prefix and is_relative(location)):
        return location
    if _WINDOWS.match(prefix):
        return "\\".join([prefix.rstrip("\\/"), location]).replace("/", "\\")
    return f"{prefix.removesuffix('/')}/{quote(location) if is_url(prefix) else location}"


def uri(location: str) -> str:
    """The location by RFC 3986 and, for a file, RFC 8089. A relative path stays relative."""
    if is_url(location):
        return _tidy_url(location)
    if is_relative(location):
        return quote(location)
    if not _WINDOWS.match(location):
        return f"file://{quote(location)}"
    # \\?\ only lifts the limit on a path's length.
    path = re.sub(r"^//\?/(UNC/)?", lambda m: "//" if m[1] else "", location.replace("\\", "/"))
    return f"file:{quote(path)}" if path[0:2] == "//" else f"file:///{path[:2]}{quote(path[2:])}"


def _tidy_url(url: str) -> str:
    """Escapes only what a URL cannot hold, so that one that is right does not change."""
    parts = _URL_PARTS.fullmatch(re.sub(r"%(?![0-9A-Fa-f]{2})", "%25", url))
    assert parts is not None
    ipv6_host, address, mark, fragment = parts.groups("")
    return ipv6_host + quote(address, _URL_SIGNS) + mark + quote(fragment, _URL_SIGNS)
