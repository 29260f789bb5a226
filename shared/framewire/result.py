"""What goes out. Results are plain dictionaries; these types describe them and generate their JSON Schema."""

from typing import Any, Literal, NotRequired

from typing_extensions import TypedDict

UPDATE_VERSION = 1


class Span(TypedDict):
    """Code points from the document's start, so that `text[start:end]` is the span's text."""

    start: int
    end: int
    text: str
    speaker: NotRequired[str]
    time: NotRequired[list[float]]


class Mention(Span):
    kind: Literal["name", "nominal", "pronoun"]
    head: Span


class Entity(TypedDict):
    id: str
    type: str
    names: list[str]
    mentions: list[Mention]


class Value(Span):
    """A date, amount or measurement, and what it says in normal form."""

    kind: str
    normal: dict[str, Any]


class Evidence(Span):
    entity: NotRequired[str]


class Field(TypedDict):
    """`value` is one of the field's set values, or else the phrase. A default has no evidence and no rule."""

    value: str
    evidence: list[Evidence]
    rule: NotRequired[str]
    normal: NotRequired[dict[str, Any]]
    path: NotRequired[str]


class Property(TypedDict):
    name: str
    fields: dict[str, Field]


class Frame(TypedDict):
    id: str
    type: str
    term: str
    topic: list[Span]
    properties: list[Property]


class TokenTable(TypedDict):
    """One list per CoNLL-U column. `index` and `head` count from 1 in each sentence, and the root's head is 0."""

    start: list[int]
    end: list[int]
    index: list[int]
    lemma: list[str]
    upos: list[str]
    xpos: list[str]
    head: list[int]
    deprel: list[str]


class Result(TypedDict):
    id: str
    text: str
    sentences: list[Span]
    entities: list[Entity]
    frames: list[Frame]
    values: list[Value]
    incomplete: bool
    made_with: dict[str, str]
    tokens: NotRequired[TokenTable]
    meta: NotRequired[dict[str, Any]]
    revision: NotRequired[int]
    status: NotRequired[Literal["canceled"]]
    follows: NotRequired[str]


class Update(Result):
    """One segment's text and what that segment added to the result."""

    v: int
    generation: int
    seq: int
    offset: int
    final: bool
