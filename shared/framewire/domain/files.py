"""What a domain's text files share: numbered lines, comments, the version line, and saving without tearing."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from framewire.errors import DomainError, FormatVersionError, InputError
from framewire.formats.decoding import decode

DOMAIN_VERSION = 1
VERSION_LINE = f"version {DOMAIN_VERSION}"


class Mistake(ValueError):
    """A fault in one line. `Source.at` adds the file and the line."""


@dataclass(frozen=True)
class Source:
    """A file's text, and the name under which its mistakes are reported."""

    name: str
    text: str

    @classmethod
    def read(cls, path: Path) -> "Source":
        try:
            return cls(str(path), decode(path.read_bytes()))
        except OSError as error:
            raise DomainError(f"{path}: {error.strerror}") from error
        except InputError as error:
            raise DomainError(f"{path}, {error}") from None

    def lines(self, *, blank: bool = False) -> Iterator[tuple[int, str]]:
        """Numbered lines, without the comments and the version line."""
        opening = True
        for number, line in enumerate(self.text.split("\n"), 1):
            content = line.strip()
            if content.startswith("#") or not (content or blank):
                continue
            if opening and (version := re.fullmatch(r"version:?\s+(\d{1,9})", content, re.IGNORECASE)):
                self.check_version(number, int(version[1]))
            else:
                yield number, line.rstrip()
            opening = opening and not content

    def check_version(self, number: int, version: int) -> None:
        if version > DOMAIN_VERSION:
            raise FormatVersionError(f"{self.name}:{number}", version, DOMAIN_VERSION)

    @contextmanager
    def at(self, number: int) -> Iterator[None]:
        try:
            yield
        except Mistake as mistake:
            raise DomainError(f"{self.name}:{number}: {mistake}") from None


def save_text(path: Path, text: str) -> None:
    """A reader sees the old file or the new one, never a part."""
    unfinished = path.with_name(f".{path.name}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        unfinished.write_text(text, "utf-8", newline="\n")
        unfinished.replace(path)
    except OSError as error:
        raise DomainError(f"{path}: cannot be written: {error.strerror}") from error


def comma_list(text: str) -> list[str]:
    return [item.strip() for item in text.split(",") if item.strip()]
