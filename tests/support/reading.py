"""Shorthands for the readers' tests."""

import json
from pathlib import Path

from framewire.errors import InputError
from framewire.formats.options import ReadOptions
from framewire.formats.reading import read_documents

SAMPLES = Path(__file__).parents[1] / "formats" / "samples"


def sample(name):
    return (SAMPLES / name).read_text("utf-8")


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def read_all(data, name="input", **options):
    """The documents, and the messages of the errors."""
    items = list(read_documents(data.encode() if isinstance(data, str) else data, name, ReadOptions(**options)))
    errors = [str(item) for item in items if isinstance(item, InputError)]
    return [item for item in items if not isinstance(item, InputError)], errors


def read(data, name="input", **options):
    documents, errors = read_all(data, name, **options)
    assert errors == []
    return documents


def refusal(data, name="input", **options):
    documents, (error,) = read_all(data, name, **options)
    assert documents == []
    return error


def said(document):
    return [(turn.speaker, " ".join(word["word"] for word in turn.spoken_words())) for turn in document.turns]


def times(document):
    return [(word.get("start"), word.get("end")) for turn in document.turns for word in turn.spoken_words()]
