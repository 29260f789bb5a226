"""A stage's state in its compacted topic: one record per entry, in the partition that matches the input's."""

from collections.abc import Iterable

import orjson
from kafka import TopicPartition

from framewire.errors import FormatVersionError
from framewire.streaming.connection import Connection
from framewire.streaming.offsets import read_to_end

STATE_VERSION = 1

EntryKey = tuple[str, int, str]  # document id, generation, entry name; intake's entries use the name alone
Entries = dict[EntryKey, bytes]


def encode_key(key: EntryKey) -> bytes:
    return orjson.dumps((STATE_VERSION, *key))


def read_state(connection: Connection, topic: str, partitions: Iterable[int]) -> dict[int, Entries]:
    """The entries of each partition, as of now."""
    latest: dict[int, dict[bytes, bytes]] = {number: {} for number in partitions}
    for record in read_to_end(connection, {TopicPartition(connection.named(topic), number): 0 for number in latest}):
        if record.value is None:
            latest[record.partition].pop(record.key, None)
        else:
            latest[record.partition][record.key] = record.value
    return {number: {_decode_key(key): value for key, value in latest.pop(number).items()} for number in list(latest)}


def _decode_key(encoded: bytes) -> EntryKey:
    version, *key = orjson.loads(encoded)
    if version > STATE_VERSION:
        raise FormatVersionError("the workers' state", version, STATE_VERSION)
    document_id, generation, name = key
    return document_id, generation, name
