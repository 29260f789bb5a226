"""Users' text, made safe to print."""

import re

# Controls, which can command a terminal, and the overrides that reorder what follows them.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def one_line(text: str) -> str:
    return text if text.isprintable() else _UNSAFE.sub("\ufffd", " ".join(text.split()))
