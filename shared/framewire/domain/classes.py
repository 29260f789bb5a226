"""Word classes learned from the examples, read from and written as `classes.txt`."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from framewire.domain.files import VERSION_LINE, Mistake, Source

VECTOR_WIDTH = 64
_CLASS = re.compile(r"(\S+) \|((?: -?\d{1,9})+) \|((?: -?\d{1,3})+)")


@dataclass(frozen=True)
class WordClass:
    """A word is `like:NAME:2` if its embedding times `weights` reaches the second of the rising `thresholds`."""

    name: str
    thresholds: tuple[int, ...]
    weights: tuple[int, ...]
    typical: tuple[str, ...] = ()

    def levels(self) -> list[tuple[str, int]]:
        return [(f"like:{self.name}:{level}", threshold) for level, threshold in enumerate(self.thresholds, 1)]


def parse_classes(source: Source) -> list[WordClass]:
    classes = []
    for number, line in source.lines():
        with source.at(number):
            match = _CLASS.fullmatch(" ".join(line.split()))
            if not match or len(match[3].split()) != VECTOR_WIDTH:
                raise Mistake(
                    f"expected `name | thresholds | {VECTOR_WIDTH} weights`: `framewire learn` writes it anew"
                )
            classes.append(WordClass(match[1], tuple(map(int, match[2].split())), tuple(map(int, match[3].split()))))
    return classes


def format_classes(classes: Iterable[WordClass]) -> str:
    lines = [VERSION_LINE, "# Written by `framewire learn`. Above each class are its most typical words."]
    for word_class in classes:
        numbers = (" ".join(map(str, part)) for part in (word_class.thresholds, word_class.weights))
        lines += ["", f"# {', '.join(word_class.typical)}", " | ".join([word_class.name, *numbers])]
    return "\n".join(lines) + "\n"
