"""Segments with every layer that coreference needs, written out by hand, so that no test depends on the network.

A sentence is its tokens as `word/XPOS/head/relation`, with heads counted from 1. A fifth part gives a type: `PER` opens
a name and `+` continues it; `per` is the network's score for the phrase that the token heads, which is otherwise `other`.
"""

import zlib
from itertools import accumulate

import numpy as np

from framewire.labels import DEPRELS, UPOS, XPOS, EntityType
from framewire.segment import Parse, Segment, Sentences, Speech, Tokens
from framewire.syntax.mentions import find_mentions
from framewire.updates import merge_updates
from framewire_workers.coref.model import load_coref_model

WIDTH = load_coref_model(None).ranker.from_vector.shape[1]

_UPOS = {"NNP": "PROPN", "NN": "NOUN", "PRP": "PRON", "W": "PRON", "V": "VERB", "JJ": "ADJ", "CD": "NUM", "DT": "DET"}
_LEMMAS = {"said": "say", "men": "man"}


def build(sentences, speakers=None, **fields):
    """Each sentence is a paragraph, unless it begins with `&`; with `speakers` it is a turn, at a word a second."""
    rows = [[token.split("/") for token in sentence.lstrip("&").split()] for sentence in sentences]
    bounds = np.array([0, *accumulate(map(len, rows))], np.int32)
    table = [token for row in rows for token in row]
    words = [token[0] for token in table]
    end = np.cumsum([len(word) + 1 for word in words], dtype=np.int32)
    start = end - np.array([len(word) for word in words], np.int32)
    tokens = Tokens(start, end, words, bounds, [], [])
    names, scores = [], np.zeros((len(words), len(EntityType)), np.float32)
    for position, token in enumerate(table):
        mark = token[4] if len(token) > 4 else "other"
        if mark == "+":
            names[-1][1] += 1
            continue
        scores[position, EntityType[mark.upper()]] = 1
        if mark.isupper():
            names.append([position, position + 1, EntityType[mark]])
    upos = [next((_UPOS[key] for key in _UPOS if token[1].startswith(key)), "PUNCT") for token in table]
    heads = [int(t[2]) - 1 + first * (t[2] != "0") for row, first in zip(rows, bounds, strict=False) for t in row]
    parse = Parse(
        np.array([UPOS.index(tag) for tag in upos], np.int8),
        np.array([XPOS.index(token[1]) for token in table], np.int8),
        np.array(heads, np.int32),
        np.array([DEPRELS.index(token[3]) for token in table], np.int8),
        [_LEMMAS.get(word, word.removesuffix("s")) for word in words],
        np.array(names, np.int32).reshape(-1, 3),
        np.zeros((len(words), 64), np.int8),
    )
    vectors = np.zeros((len(words), WIDTH), np.int8)
    vectors[:, -32:] = np.array([[zlib.crc32(word.encode()) >> bit & 1 for bit in range(32)] for word in words]) * 40 - 20
    opens = np.array([not sentence.startswith("&") for sentence in sentences])
    segment = Segment("d", "".join(f" {word}" for word in words), tokens=tokens, parse=parse, frames=[], **fields)
    segment.sentences = Sentences(start[bounds[:-1]], end[bounds[1:] - 1], opens, opens & False, [""] * len(rows))
    segment.mentions = find_mentions(tokens, parse, scores, vectors)
    if speakers:
        times = np.array([[second, second + 0.5] for row in rows for second in range(len(row))])
        by_word = [speaker for row, speaker in zip(rows, speakers, strict=True) for _ in row]
        segment.speech = Speech(start, end, times, by_word, np.zeros(len(words), bool))
    return segment


def about(name, type_="PER", title=None):
    """A sentence whose only mention is this name."""
    words = name.split()
    first = 2 if title else 1
    tokens = [f"{title}/NNP/2/nmod:desc"] * bool(title) + [f"{words[0]}/NNP/{first + len(words)}/nsubj/{type_}"]
    return " ".join([*tokens, *(f"{word}/NNP/{first}/flat/+" for word in words[1:]), "won/VBD/0/root"])


def resolve(resolver, *segments):
    state = resolver.restore({})
    return next(merge_updates(resolver.advance(segment, state)[0].update for segment in segments))


def chains(result):
    return [[mention["head"]["text"] for mention in entity["mentions"]] for entity in result["entities"]]
