"""Files and folders as input."""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from framewire.errors import InputError
from framewire.formats.options import ReadOptions
from framewire.formats.reading import read_documents
from framewire.formats.source import Items

# What editors and downloads leave beside a file, and what Windows leaves in a folder.
_UNFINISHED = (".part", ".partial", ".filepart", ".tmp", ".crdownload", ".swp", "~", "thumbs.db", "desktop.ini")


class Files:
    """Finds and reads files. `ours` are those that the command writes, which must not come back as input."""

    def __init__(self, names: list[str], options: ReadOptions, ours: list[Path]) -> None:
        self._options = replace(options, id=None)
        self._ours = {path.resolve() for path in ours}
        self._our_names = {path.name for path in self._ours}
        named = [Path(name) for name in names]
        paired = {_rttm_beside(path) for path in named if path.suffix.lower() != ".rttm"}
        self._spare_rttm = [path for path in named if path.suffix.lower() == ".rttm" and path not in paired]

    def under(self, path: Path) -> Iterator[Path | InputError]:
        """The file itself, or a folder's files at any depth in the order of their names, but for hidden ones."""
        if not path.is_dir():
            if path.suffix.lower() != ".rttm" or not path.exists():
                yield path
            return
        errors: list[OSError] = []
        for folder, subfolders, names in os.walk(path, onerror=errors.append):
            subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
            yield from (file for name in sorted(names) if self._is_input(file := Path(folder, name)))
        yield from map(_unreadable, errors)

    def read(self, path: Path) -> Items:
        try:
            rttm = b"\n".join(speakers.read_bytes() for speakers in self.speaker_files(path))
            with path.open("rb") as stream:
                yield from read_documents(stream, str(path), replace(self._options, rttm=rttm))
        except OSError as error:
            yield _unreadable(error)

    def speaker_files(self, path: Path) -> list[Path]:
        beside = _rttm_beside(path)
        return [beside] if beside else self._spare_rttm

    def _is_input(self, path: Path) -> bool:
        if path.name.startswith((".", "~$")) or path.name.lower().endswith((*_UNFINISHED, ".rttm")):
            return False
        return path.is_file() and not (path.name in self._our_names and path.resolve() in self._ours)


def _rttm_beside(path: Path) -> Path | None:
    stem, found, _ = path.name.lower().rpartition(".ctm")
    candidates = (path.with_name(path.name[: len(stem)] + suffix) for suffix in (".rttm", ".RTTM") if found)
    return next((candidate for candidate in candidates if candidate.is_file()), None)


def _unreadable(error: OSError) -> InputError:
    return InputError(f"{error.filename}: {(error.strerror or 'cannot be read').lower()}")
