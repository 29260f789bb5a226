"""All the stages in one process."""

import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, cast

from pydantic import ValidationError

from framewire import flow
from framewire.document import Document, Source, read_document, read_envelope
from framewire.errors import FramewireError, InputError
from framewire.intake import IntakeStage
from framewire.result import Result, Update
from framewire.segment import Segment
from framewire.settings import Settings
from framewire.stage import Stage, StatefulStage, StatelessStage
from framewire.updates import merge_updates

Item = str | Source
ErrorHandler = Callable[[InputError], object]


class StageError(InputError):
    """A stage raised on one document. The exception that it raised is the `__cause__`."""


class Pipeline:
    """Finds entities and frames. Takes the fields of `Settings`; each stage loads when it is first needed.

    `stages` replaces stages by name, for this pipeline alone.
    """

    def __init__(
        self, domain: str = "news", *, stages: Mapping[str, type[Stage]] | None = None, **settings: Any
    ) -> None:
        try:
            self.settings = Settings(domain=str(domain), **settings)
        except ValidationError as error:
            problem = error.errors()[0]
            raise FramewireError(f"setting `{problem['loc'][0]}`: {problem['msg']}") from None
        self._replacements = dict(stages or {})
        if unknown := self._replacements.keys() - set(flow.STAGES):
            raise FramewireError(f"there is no stage named {min(unknown)!r}; the stages are {', '.join(flow.STAGES)}")
        self._stages: dict[str, Stage] = {}

    def __call__(self, item: Item) -> Result:
        """The result for one text or document. Calls are independent: none is a repeat of another."""
        return next(self.stream([item]))

    def stream(self, items: Iterable[Item], on_error: ErrorHandler | None = None) -> Iterator[Result]:
        """A result for each document as it ends. Pieces are joined; repeats and stale revisions give none.

        A bad document raises `InputError`; with `on_error` that is called instead, and the rest go on.
        """
        return merge_updates(self.updates(items, on_error))

    def updates(self, items: Iterable[Item], on_error: ErrorHandler | None = None) -> Iterator[Update]:
        """Like `stream`, but gives what each segment adds as soon as it is known."""
        session = Session(self, on_error)
        for item in items:
            yield from session.send(item)
        yield from session.close()

    def segments(self, item: Item, through: str = "parser") -> list[Segment]:
        """A document's segments, with the layers up to a stage. Speech does the work of sentences, lexer and parser."""
        if through not in flow.STAGES:
            raise FramewireError(f"there is no stage named {through!r}; the stages are {', '.join(flow.STAGES)}")
        session = Session(self, through=through)
        return [*session.run(session.admit(item)), *session.run(session.ledger.close_all(time.time()))]

    def stage(self, name: str) -> Stage:
        if name not in self._stages:
            self._stages[name] = (self._replacements.get(name) or flow.stage_class(name))(self.settings)
        return self._stages[name]


@dataclass(slots=True)
class _OpenDocument:
    states: dict[str, tuple[Any, flow.History]]
    has_failed: bool = False


class Session:
    """One stream of input, driven by its caller. The work is done as each returned iterator is read to its end."""

    def __init__(self, pipeline: Pipeline, on_error: ErrorHandler | None = None, through: str = "coref") -> None:
        self._pipeline = pipeline
        self._on_error = on_error
        self._routes = {spoken: _route(spoken, through) for spoken in (False, True)}
        self._open: dict[tuple[str, int], _OpenDocument] = {}
        self._count = 0
        self.ledger = cast(IntakeStage, pipeline.stage("intake")).restore({}, time.time())

    @property
    def drops(self) -> Counter[str]:
        """How many inputs gave no result, by reason: `repeat` or `stale`."""
        return self.ledger.drops

    def send(self, item: Item, now: float | None = None) -> Iterator[Update]:
        """Take a text, a document or a piece. A bare text's id is its position in the stream, from 1."""
        return self._updates(self.admit(item, now))

    def tick(self, now: float | None = None) -> Iterator[Update]:
        """Flush silent turns, close idle documents and roll endless ones over. Call it when no input is waiting."""
        return self._updates(self.ledger.tick(time.time() if now is None else now))

    def close(self) -> Iterator[Update]:
        """End every open document, as incomplete."""
        return self._updates(self.ledger.close_all(time.time()))

    def admit(self, item: Item, now: float | None = None) -> list[Segment]:
        now = time.time() if now is None else now
        self._count += 1
        self.ledger.changes()  # nothing stores them here, and they must not pile up
        source: Source = {"id": self._count, "text": item} if isinstance(item, str) else item
        try:
            document: Document = read_document(source)
        except InputError as error:
            self._report(error)
            envelope = read_envelope(source)
            return self.ledger.reject(envelope, now, now) if envelope and envelope.seq is not None else []
        return self.ledger.receive(document, now, now)

    def run(self, segments: list[Segment]) -> Iterator[Segment]:
        """Take intake's segments through the other stages, one at a time, so that few are in memory at once."""
        segments.reverse()
        while segments:
            segment = segments.pop()
            key = segment.id, segment.generation
            document = self._open.setdefault(key, _OpenDocument({}))
            if segment.final:
                del self._open[key]
            if not document.has_failed:
                yield from self._run_stages(segment, document)

    def _updates(self, segments: list[Segment]) -> Iterator[Update]:
        return (segment.update for segment in self.run(segments) if segment.update is not None)

    def _run_stages(self, first: Segment, document: _OpenDocument) -> list[Segment]:
        segments = [first]
        for name in self._routes[first.speech is not None]:
            stage = self._pipeline.stage(name)
            try:
                if isinstance(stage, StatelessStage):
                    for segment in segments:
                        flow.annotate(stage, segment)
                elif isinstance(stage, StatefulStage):
                    if name not in document.states:
                        document.states[name] = stage.restore({}), flow.History()
                    state, history = document.states[name]
                    segments = [ready for one in segments for ready in flow.advance(stage, one, state, history)]
            except Exception as error:
                if self._on_error is None:
                    raise
                document.has_failed = True
                failure = StageError(f"document {first.id!r}: the {name} stage failed: {error!r}")
                failure.__cause__ = error
                self._report(failure)
                return []
        return segments

    def _report(self, error: InputError) -> None:
        if self._on_error is None:
            raise error
        self._on_error(error)


def _route(spoken: bool, through: str) -> tuple[str, ...]:
    if through == "intake":
        return ()
    route = (*(flow.SPOKEN if spoken else flow.WRITTEN), *flow.COMMON)
    return route[: route.index(through) + 1] if through in route else route[: -len(flow.COMMON)]
