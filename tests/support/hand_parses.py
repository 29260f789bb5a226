"""Parsed segments and small domains, built by hand so that tests of rules need no network."""

import re

import numpy as np

from framewire.domain.definition import parse_definition
from framewire.domain.files import Source
from framewire.domain.glossary import parse_glossary
from framewire.domain.markup import parse_markup
from framewire.domain.rules import format_rules, parse_rules
from framewire.labels import DEPRELS, XPOS
from framewire.lexicon.lemmas import lemmatize
from framewire.lexicon.units import find_units
from framewire.segment import Mentions, Parse, Segment, Sentences, Tokens
from framewire_workers.frames.assembly import FrameAssembler
from framewire_workers.semantics.interpreter import RuleInterpreter
from framewire_workers.semantics.learner import learn_rules
from framewire_workers.semantics.tagged import Aligner

_ANNOTATION = re.compile(r"/([A-Z$,-]+)/(\d+)/([a-z:]+)")


def parsed(tree, section=""):
    """One sentence, written as word/tag/head/label with heads counted from 1, and 0 for the root."""
    words = _ANNOTATION.sub("", tree).split()
    tags, heads, labels = zip(*_ANNOTATION.findall(tree), strict=True)
    text, count = " ".join(words), len(words)
    end = np.cumsum([len(word) + 1 for word in words], dtype=np.int32) - 1
    start = end - np.array([len(word) for word in words], np.int32)
    bounds = np.array([0, count], np.int32)
    xpos, deprel = np.array([*map(XPOS.index, tags)], np.int8), np.array([*map(DEPRELS.index, labels)], np.int8)
    none, no_codes = np.zeros(0, np.int32), np.zeros(0, np.int8)
    return Segment(
        "test",
        text,
        sentences=Sentences(start[:1], end[-1:], np.array([True]), np.array([False]), [section]),
        tokens=Tokens(start, end, words, bounds, find_units(words, bounds, False), []),
        parse=Parse(
            np.zeros(count, np.int8), xpos, np.array(heads).astype(np.int32) - 1, deprel, lemmatize(words, xpos),
            none.reshape(0, 3), np.zeros((count, 64), np.int8),
        ),
        mentions=Mentions(*[none] * 5, no_codes, no_codes, np.zeros((0, 8), np.float32), no_codes.reshape(0, 1)),
    )  # fmt: skip


class HandDomain:
    def __init__(self, frames, glossary="", rules=""):
        self.definition = parse_definition(Source("frames.txt", frames))
        self.glossary = parse_glossary(Source("glossary.txt", glossary))
        self.rule_set = parse_rules(Source("rules.txt", rules), self.definition, self.glossary)

    def tagged(self, *trees):
        """Trees as for `parsed`, with markup around their words."""
        examples = []
        for tree in trees:
            [example] = parse_markup(Source("examples.txt", _ANNOTATION.sub("", tree)), self.definition)
            segment = parsed(re.sub(r"\[|\]\([^)]*\)", "", tree))
            examples.append(Aligner(self.definition, self.glossary).align(example, segment))
        return examples

    def learn(self, *trees):
        """The rules, without their ids. They go through their file, as they do in use."""
        text = format_rules(learn_rules(self.definition, self.glossary, self.tagged(*trees)))
        self.rule_set = parse_rules(Source("rules.txt", text), self.definition, self.glossary)
        return [str(rule).split(" ", 1)[1] for rule in self.rule_set.rules]

    def read(self, tree, section="", explain=False):
        segment = parsed(tree, section)
        segment.tokens.terms = self.glossary.find(segment.tokens.words, segment.tokens.bounds)
        segment.semantics = RuleInterpreter(self.definition, self.glossary, self.rule_set, explain=explain).read(
            segment
        )
        return FrameAssembler(self.definition, self.glossary).assemble(segment)

    def frames(self, tree, section=""):
        """Each topic's term, and its properties as (name, {field: value})."""
        return {
            frame.topic.term: [(p.name, {name: f.value for name, f in p.fields.items()}) for p in frame.properties]
            for frame in self.read(tree, section)
        }
