"""A parser that is slow, or stuck, for as long as a file of that name exists."""

import os
import time
from pathlib import Path

from framewire_workers.parser.stage import Parser

SLOW_SECONDS = 0.5


class HeldParser(Parser):
    def annotate(self, segment):
        folder = Path(os.environ["HOLD_FOLDER"])
        if (folder / "slow").exists():
            time.sleep(SLOW_SECONDS)
        while (folder / "stuck").exists():
            time.sleep(0.05)
        super().annotate(segment)
