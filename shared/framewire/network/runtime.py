"""Runs the network with ONNX Runtime. Nothing is batched across calls, as int8 takes its scale from the batch."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

from framewire.arrays import Codes, Floats, Ints, compiled
from framewire.lexicon.memo import Memo
from framewire.model_files import load_model
from framewire.network.encoding import Encoding
from framewire.network.features import (
    FIRST,
    LAST,
    NO_PAUSE,
    PIECE_SLOTS,
    SLOTS,
    SPOKEN,
    WRITTEN,
    Vocabulary,
    pause_codes,
)

# Sentences are laid end to end in rows, as in training. Four rows at once run twice as fast a token as one.
_ROWS_WANTED, _MOST_ROWS, _LONGEST_ROW = 4, 6, 96


class Network:
    def __init__(self, folder: str | None) -> None:
        arrays = load_model("network", folder)
        self.folder = folder
        self.fingerprint = str(arrays["fingerprint"])
        self.distance_bias: Floats = arrays["distance_bias"]
        self.label_weights: tuple[Floats, Floats, Floats] = (
            arrays["label_distance"],
            arrays["label_weight"],
            arrays["label_bias"],
        )
        self._slots = Memo(Vocabulary(arrays).slots)
        self._tables = [arrays[name] for name in ("pieces", "piece_scales", "traits", "trait_scales", "marks")]
        self._graphs = {name: arrays[f"{name}_graph"] for name in ("whole", "block")}
        self._sessions: dict[str, Any] = {}
        self._carry_shape = tuple(arrays["carry_shape"].tolist())
        self._row_width = int(arrays["row_width"])

    def read_text(self, words: Sequence[str], bounds: Ints) -> Encoding:
        """Encode sentences; sentence `s` has the words `bounds[s]:bounds[s + 1]`."""
        rows = np.empty((len(words), self._row_width), np.float32)
        first = 0
        while first < len(words):
            marks, cells, lengths, steps = _lay_out(bounds, first)
            stop = first + len(cells)
            rows[first:stop] = self._run("whole", words[first:stop], marks, cells, steps, lengths, None)[0]
            first = stop
        return Encoding(rows)

    def read_speech(
        self, words: Sequence[str], pauses: Floats, keep: int, carry: Floats | None
    ) -> tuple[Encoding, Floats | None]:
        """Encode a block of `keep` words, which the rest of `words` follows; if nothing follows, the turn ends.

        `pauses` are the seconds before each word. `carry` is the last block's, or None at a turn's start.
        """
        marks = np.full((len(words), 2), SPOKEN, np.int32)
        marks[:, 1] = pause_codes(pauses)
        marks[0, 0] += FIRST * (carry is None)
        ends_turn = keep == len(words)
        marks[-1, 0] += LAST * ends_turn
        cells, lengths = np.arange(len(words), dtype=np.int32), np.array([keep], np.int32)
        rows, *next_carry = self._run(
            "whole" if ends_turn else "block", words, marks, cells, len(words), lengths, carry
        )
        return Encoding(rows), None if ends_turn else next_carry[0]

    def _run(
        self,
        graph: str,
        words: Sequence[str],
        marks: Ints,
        cells: Ints,
        steps: int,
        lengths: Ints,
        carry: Floats | None,
    ) -> list[Floats]:
        slots = np.frombuffer(b"".join(map(self._slots.__getitem__, words)), np.int32).reshape(-1, SLOTS)
        inputs = _embed(slots, marks, cells, steps * len(lengths), *self._tables).reshape(steps, len(lengths), -1)
        parts, _, width = self._carry_shape
        if carry is None:
            carry = np.zeros((parts, len(lengths), width), np.float32)
        feed = {"inputs": inputs, "lengths": lengths, "cells": cells, "carry": carry.reshape(parts, -1, width)}
        outputs: list[Floats] = self._session(graph).run(None, feed)
        return outputs

    def _session(self, graph: str) -> Any:
        if graph not in self._sessions:
            import onnxruntime

            options = onnxruntime.SessionOptions()
            options.intra_op_num_threads = options.inter_op_num_threads = 1
            options.enable_mem_pattern = False  # it keeps a plan for each input shape that it has seen
            model = self._graphs.pop(graph).tobytes()
            self._sessions[graph] = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
        return self._sessions[graph]


@functools.lru_cache(maxsize=2)
def load_network(folder: str | None) -> Network:
    """The network in `folder`, or the shipped one. Stages in one process share it."""
    return Network(folder)


@compiled
def _lay_out(bounds: Ints, first: int) -> tuple[Ints, Ints, Ints, int]:
    """One batch of sentences, from token `first` on.

    Gives each token's marks and its cell in a [steps, rows] grid, the length of each row, and the number of steps.
    """
    limit = min(_LONGEST_ROW, (bounds[-1] - first) // _ROWS_WANTED + 8)
    lengths = np.zeros(_MOST_ROWS, np.int32)
    marks = np.empty((bounds[-1] - first, 2), np.int32)
    rows = steps = count = 0
    for s in range(len(bounds) - 1):
        if bounds[s] < first:
            continue
        length = bounds[s + 1] - bounds[s]
        if rows == 0 or lengths[rows - 1] + length > max(limit, steps):
            if rows == _MOST_ROWS:
                break
            rows += 1
        lengths[rows - 1] += length
        steps = max(steps, int(lengths[rows - 1]))
        for place in range(length):
            marks[count, 0], marks[count, 1] = WRITTEN + FIRST * (place == 0) + LAST * (place == length - 1), NO_PAUSE
            count += 1
    cells = np.empty(count, np.int32)
    count = 0
    for row in range(rows):
        for step in range(lengths[row]):
            cells[count] = step * rows + row
            count += 1
    return marks[:count], cells, lengths[:rows], steps


@compiled
def _embed(
    slots: Ints,
    marks: Ints,
    cells: Ints,
    cell_count: int,
    pieces: Codes,
    piece_scales: Floats,
    traits: Codes,
    trait_scales: Floats,
    mark_vectors: Floats,
) -> Floats:
    """[cells, width]: the sum of a word's pieces over the root of their number, then its traits and marks summed."""
    split = pieces.shape[1]
    inputs = np.zeros((cell_count, split + traits.shape[1]), np.float32)
    for token in range(len(slots)):
        left, right = inputs[cells[token], :split], inputs[cells[token], split:]
        count = 0
        while count < PIECE_SLOTS and slots[token, count]:
            count += 1
        for piece in slots[token, :count]:
            scale = np.float32(piece_scales[piece] / np.sqrt(count))
            for i in range(split):
                left[i] += scale * np.float32(pieces[piece, i])
        for trait in slots[token, PIECE_SLOTS:]:
            scale = trait_scales[trait]
            for i in range(len(right)):
                right[i] += scale * np.float32(traits[trait, i])
        mark = mark_vectors[marks[token, 0], marks[token, 1]]
        for i in range(len(right)):
            right[i] += mark[i]
    return inputs
