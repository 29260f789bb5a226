"""Merges a document's updates into its result: entities and frames by id; lists grow, other values are replaced."""

from collections.abc import Iterable, Iterator
from typing import Any, cast

from framewire.errors import FormatVersionError
from framewire.result import UPDATE_VERSION, Result, Update

_UPDATE_ONLY = frozenset(Update.__annotations__) - frozenset(Result.__annotations__)
_MERGED_BY_ID = ("entities", "frames")


class GrowingResult:
    """One generation of one document. Each update costs time in proportion to its own size, and is not changed."""

    def __init__(self, generation: int) -> None:
        self.generation = generation
        self._next_seq = 0
        self._texts: list[str] = []
        self._length = 0
        self._has_gap = False
        self._values: dict[str, Any] = {}
        self._items: dict[str, dict[str, dict[str, Any]]] = {name: {} for name in _MERGED_BY_ID}

    def add(self, update: Update) -> None:
        if update["seq"] < self._next_seq:
            return
        self._has_gap |= update["seq"] > self._next_seq
        self._next_seq = update["seq"] + 1
        # Spaces stand in for text that was missed, so that every span is still a slice of the result's text.
        self._texts += " " * (update["offset"] - self._length), update["text"]
        self._length = update["offset"] + len(update["text"])
        for name, value in cast(dict[str, Any], update).items():
            if name in _MERGED_BY_ID:
                self._values[name] = None
                for item in value:
                    _merge(self._items[name].setdefault(item["id"], {}), item)
            elif name == "tokens":
                _merge(self._values.setdefault(name, {}), value)
            elif name not in _UPDATE_ONLY:
                _merge(self._values, {name: value})

    def result(self) -> Result:
        """The result so far. Its lists go on growing with later updates."""
        result: dict[str, Any] = self._values | {name: list(items.values()) for name, items in self._items.items()}
        result["text"] = "".join(self._texts)
        result["incomplete"] |= self._has_gap
        return cast(Result, result)


class Merger:
    """Follows the updates of any number of documents, and keeps only those that are still open."""

    def __init__(self) -> None:
        self.open: dict[str, GrowingResult] = {}

    def add(self, update: Update) -> Result | None:
        """The document's result, if this update finishes it."""
        if update["v"] > UPDATE_VERSION:
            raise FormatVersionError("an update", update["v"], UPDATE_VERSION)
        growing = self.open.get(update["id"])
        if growing and update["generation"] < growing.generation:
            return None
        if update["final"] and update["seq"] == 0:
            self.open.pop(update["id"], None)
            return cast(Result, {name: value for name, value in update.items() if name not in _UPDATE_ONLY})
        if growing is None or update["generation"] > growing.generation:
            growing = self.open[update["id"]] = GrowingResult(update["generation"])
        growing.add(update)
        return self.open.pop(update["id"]).result() if update["final"] else None


def merge_updates(updates: Iterable[Update]) -> Iterator[Result]:
    """Each document's result, as its last update comes."""
    merger = Merger()
    return (result for update in updates if (result := merger.add(update)) is not None)


def _merge(into: dict[str, Any], values: dict[str, Any]) -> None:
    for name, value in values.items():
        if isinstance(value, list):
            into.setdefault(name, []).extend(value)
        else:
            into[name] = value
