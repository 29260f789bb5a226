"""However a file was saved, and whatever was done to it, reading gives its documents or a message."""

import gzip

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from framewire.formats import source
from support.reading import SAMPLES, read, read_all, refusal, sample

NAMES = sorted(path.name for path in SAMPLES.iterdir() if path.suffix != ".rttm")
SAVED = {
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "Windows-1252": lambda text: text.replace("\n", "\r\n").encode("cp1252"),
    "old Mac line ends": lambda text: text.replace("\n", "\r").encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
}


@pytest.mark.parametrize("name", NAMES)
def test_a_file_reads_the_same_however_it_was_saved(name):
    clean = read(sample(name), name, id="same")
    assert clean
    for how, save in SAVED.items():
        assert read(save(sample(name)), name.upper(), id="same") == clean, how
    assert read(sample(name), "no extension", id="same") == clean


@settings(derandomize=True, max_examples=400, deadline=None)
@given(st.sampled_from(NAMES), st.data())
def test_a_damaged_file_gives_documents_or_messages(name, data):
    clean = sample(name).encode()
    start = data.draw(st.integers(0, len(clean)))
    end = start + data.draw(st.sampled_from([0, 1, 3, 20, len(clean)]))
    junk = data.draw(st.sampled_from([b"", b'"', b"\n", b"\0", b"\xff", b"null", b"[", b"<", b"9" * 400, b"\\ud800"]))
    _, errors = read_all(clean[:start] + junk + clean[end:], name)
    assert all(error.startswith(name) and "\n" not in error for error in errors)
    assert "unexpectedly" not in str(errors)


def test_other_encodings_by_option_or_declaration():
    assert read("Wałęsa".encode("cp1250"), encoding="cp1250")[0].text == "Wałęsa"
    nitf = '<?xml version="1.0" encoding="{}"?><nitf><body.content>{}</body.content></nitf>'
    assert read(nitf.format("ISO-8859-2", "Wałęsa").encode("iso-8859-2"))[0].text == "Wałęsa"
    assert read(nitf.format("ISO-8859-1", "“Yes”").encode("cp1252"))[0].text == "“Yes”"


@pytest.mark.parametrize(
    "text", ["", "[" * 5000, "<b>" * 5000, "1 2 3\n" * 100, "{a} \x01\x02\x1b", "1" + "\n" * 60_000, "Text"], ids=len
)
def test_odd_text_is_still_text(text):
    assert read(text, "odd.txt")[0].text == text


def test_what_is_not_text_is_refused():
    assert refusal(bytes(range(256)), "a.png").startswith("a.png: this is a binary file")
    assert "PDF" in refusal(b"%PDF-1.7\n")
    assert "cannot be read to its end" in refusal(gzip.compress(b"words " * 100)[:-12])


def test_the_size_limit_counts_unzipped_bytes_and_spares_json_lines(monkeypatch):
    monkeypatch.setattr(source, "MAX_BYTES", 1000)
    assert "larger than" in refusal(gzip.compress(b"word\n" * 300))
    assert len(read(sample("stories.jsonl") * 50)) == 100


def test_from_overrides_what_is_recognised():
    assert read(sample("interview.txt"), format="text")[0].text == sample("interview.txt")


def test_piped_texts_get_ids_of_their_own():
    assert read("One.", source.STANDARD_INPUT)[0].id != read("Two.", source.STANDARD_INPUT)[0].id
