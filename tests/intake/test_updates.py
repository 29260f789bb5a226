import copy

import pytest

from framewire.errors import FormatVersionError
from framewire.updates import merge_updates


def update(seq, offset, text, **fields):
    empty = {"sentences": [], "entities": [], "frames": [], "values": [], "incomplete": False, "made_with": {}}
    return (
        {"id": "a", "v": 1, "generation": 1, "seq": seq, "offset": offset, "final": False, "text": text}
        | empty
        | fields
    )


def test_lists_grow_and_other_values_are_replaced():
    updates = [
        update(0, 0, "Li", entities=[{"id": "e1", "type": "ORG", "mentions": [1]}], tokens={"start": [0]}),
        update(1, 2, " he", entities=[{"id": "e2", "mentions": [2]}, {"id": "e1", "type": "PER", "mentions": [3]}]),
        update(2, 5, "", final=True, tokens={"start": [3]}),
    ]
    before = copy.deepcopy(updates)
    [result] = merge_updates(updates)
    assert result["entities"] == [{"id": "e1", "type": "PER", "mentions": [1, 3]}, {"id": "e2", "mentions": [2]}]
    assert (result["text"], result["tokens"], result["incomplete"]) == ("Li he", {"start": [0, 3]}, False)
    assert not result.keys() & {"v", "generation", "seq", "offset", "final"}
    assert updates == before


def test_a_higher_generation_replaces_an_open_one():
    updates = [
        update(0, 0, "old"),
        update(0, 0, "new", generation=2),
        update(1, 3, " stale", final=True),
        update(1, 3, " text", generation=2, final=True),
    ]
    assert [result["text"] for result in merge_updates(updates)] == ["new text"]


def test_a_reader_that_joins_late_keeps_the_offsets_and_is_told():
    [result] = merge_updates([update(3, 5, "end", final=True)])
    assert (result["text"], result["incomplete"]) == ("     end", True)


def test_a_newer_format_is_refused():
    with pytest.raises(FormatVersionError):
        list(merge_updates([update(0, 0, "", v=2)]))
