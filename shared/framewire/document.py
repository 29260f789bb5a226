"""What comes in: a whole document, or one numbered piece of it."""

from typing import Any, Literal, NotRequired

from pydantic import BaseModel, Field
from typing_extensions import TypedDict


class Word(TypedDict):
    """A recognised word, with its times in seconds where they are known."""

    word: str
    start: NotRequired[float | None]
    end: NotRequired[float | None]


class Turn(BaseModel):
    """What one speaker said, as `words` or as `text`."""

    speaker: str | None = None
    words: list[Word] | None = None
    text: str | None = None
    continues: bool = False


class Document(BaseModel):
    """Written `text` or spoken `turns`. Other keys are ignored, so an annotated document is valid input."""

    id: str = Field(min_length=1)
    text: str | None = None
    turns: list[Turn] | None = None
    meta: dict[str, Any] = Field(default_factory=dict)
    revision: int | None = None
    status: Literal["usable", "canceled"] = "usable"
    seq: int | None = Field(default=None, ge=0)
    final: bool = False
