"""Bytes to text, the same way for every file that a user brings."""

import logging

from bs4.dammit import UnicodeDammit

# It warns of lost characters when given an empty file.
logging.getLogger("bs4.dammit").setLevel(logging.ERROR)


def decode(data: bytes, encoding: str | None = None, *, declared: str | None = None) -> str:
    """Text with "\\n" line ends, by `encoding`, a byte-order mark, UTF-8, the `declared` encoding or Windows-1252."""
    known, likely = filter(None, [encoding]), filter(None, ["utf-8", declared, "windows-1252"])
    text = UnicodeDammit(data, list(known), user_encodings=list(likely)).unicode_markup or ""
    return text.replace("\r\n", "\n").replace("\r", "\n")
