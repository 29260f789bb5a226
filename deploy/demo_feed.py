"""Prints the documents of some files as JSON Lines for ever, under ever-new ids: python demo_feed.py FILE..."""

import itertools
import sys
import time
from pathlib import Path

from framewire.errors import InputError
from framewire.formats.reading import read_documents

DOCUMENTS_A_SECOND = 2


def main() -> None:
    items = [item for path in map(Path, sys.argv[1:]) for item in read_documents(path.read_bytes(), path.name)]
    started = int(time.time())
    for number, item in enumerate(itertools.cycle(items)):
        if isinstance(item, InputError):
            sys.exit(str(item))
        document = item.model_copy(update={"id": f"demo-{started}-{number}"})
        print(document.model_dump_json(exclude_defaults=True), flush=True)
        time.sleep(1 / DOCUMENTS_A_SECOND)


if __name__ == "__main__":
    main()
