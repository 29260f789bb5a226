"""Stages that fail on demand, installed as a user would install a replacement."""

import os
import time
from pathlib import Path

from framewire_workers.coref.stage import Resolver
from framewire_workers.lexer.stage import Lexer

POISON, VENOM, SLOW = "Poisonous words.", "venomous", "Slow words."


class FaultyLexer(Lexer):
    def annotate(self, segment):
        if POISON in segment.text and not Path(os.environ.get("CURE_FILE", "no such file")).exists():
            raise RuntimeError(f"cannot lex {segment.text[:50]}")
        if SLOW in segment.text:
            time.sleep(float(segment.about["meta"]["seconds"]))
        super().annotate(segment)


class FaultyResolver(Resolver):
    """Raises only after it has changed its state."""

    def advance(self, segment, state):
        ready = super().advance(segment, state)
        if VENOM in segment.text and not segment.placeholder:
            raise RuntimeError("cannot resolve")
        return ready


def install(folder):
    """The environment in which workers find these stages."""
    package = folder / "faulty_stages-1.dist-info"
    package.mkdir()
    (package / "METADATA").write_text("Metadata-Version: 2.1\nName: faulty-stages\nVersion: 1\n")
    entry_points = f"[framewire.stages]\nlexer = {__name__}:FaultyLexer\ncoref = {__name__}:FaultyResolver\n"
    (package / "entry_points.txt").write_text(entry_points)
    paths = os.pathsep.join([str(folder), str(Path(__file__).parents[1])])
    return {"PYTHONPATH": paths, "CURE_FILE": str(folder / "cured")}
