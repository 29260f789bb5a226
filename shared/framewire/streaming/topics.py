"""The topic table. Names are given here without their prefix."""

from dataclasses import dataclass
from enum import Enum

MESSAGE_BYTES = 8 << 20
DEAD_LETTER_BYTES = 16 << 20
RECORD_OVERHEAD_BYTES = 16 << 10  # room for the key, the headers and the batch around a value
MAX_VALUE_BYTES = MESSAGE_BYTES - RECORD_OVERHEAD_BYTES

INPUT = "input"
SPEECH = "speech"
RESULTS = "results"
DEAD_LETTERS = "dead-letters"


@dataclass(frozen=True)
class Route:
    reads: str
    writes: str
    state: str | None = None


ROUTES = {
    "intake": Route(INPUT, "text", "intake-state"),  # and SPEECH
    "sentences": Route("text", "sentences"),
    "lexer": Route("sentences", "tokens"),
    "parser": Route("tokens", "parses"),
    "speech": Route(SPEECH, "parses", "speech-state"),
    "semantics": Route("parses", "relations"),
    "frames": Route("relations", "frames"),
    "coref": Route("frames", RESULTS, "coref-state"),
}


class Kind(Enum):
    EDGE = "edge"  # written or read by others
    INNER = "inner"
    STATE = "state"


RETENTION_DAYS = {Kind.EDGE: 7.0, Kind.INNER: 3.0}


@dataclass(frozen=True)
class Topic:
    name: str
    kind: Kind
    value: str

    def configs(self) -> dict[str, str]:
        """What the guarantees rest on. Retention and replication are the operator's to choose."""
        configs = {
            "cleanup.policy": "compact" if self.kind is Kind.STATE else "delete",
            "max.message.bytes": str(DEAD_LETTER_BYTES if self.name == DEAD_LETTERS else MESSAGE_BYTES),
            # One clock dates all input, whatever its producers put in their timestamps.
            "message.timestamp.type": "LogAppendTime",
        }
        if self.name == INPUT:
            # The broker unpacks any producer's codec, so that intake needs none of them.
            configs["compression.type"] = "uncompressed"
        if self.kind is Kind.STATE:
            # The newest segment is never compacted, and a restore reads all of it.
            configs["segment.bytes"] = str(64 << 20)
            configs["segment.ms"] = "600000"
            configs["delete.retention.ms"] = "3600000"
        return configs


TOPICS = (
    Topic(INPUT, Kind.EDGE, "a document or a piece, as JSON or msgpack"),
    *(Topic(route.reads, Kind.INNER, "a segment, as msgpack") for route in ROUTES.values() if route.reads != INPUT),
    Topic(RESULTS, Kind.EDGE, "an update, as JSON"),
    Topic(DEAD_LETTERS, Kind.EDGE, "the bytes that failed, with their origin and the reason in headers"),
    *(Topic(route.state, Kind.STATE, "one entry of a stage's state") for route in ROUTES.values() if route.state),
)
