"""What a sentence scores besides its tree. All scores are in units of the arcs' logits."""

from typing import NamedTuple

import numpy as np

from framewire.arrays import Flags, Floats
from framewire.network.encoding import Encoding
from framewire.syntax.names import continues_name


class Weights(NamedTuple):
    opens: float  # of the network's logit that a sentence starts here
    sentence: float  # for each sentence
    length: float  # of the logarithm of its length


WEIGHTS = Weights(opens=3.0, sentence=0.0, length=0.0)

# Paid only where a name or a word is longer than the window: these keep a cover possible.
_INSIDE_NAME = 1e3
_INSIDE_WORD = 1e6


def opening_scores(encoding: Encoding, opens_word: Flags, weights: Weights = WEIGHTS) -> Floats:
    """The score of a sentence's starting at each token."""
    scores = encoding.opens_sentence * np.float32(weights.opens)
    scores[continues_name(encoding) > 0.5] -= _INSIDE_NAME
    scores[~opens_word] -= _INSIDE_WORD
    return scores


def length_prior(window: int, weights: Weights = WEIGHTS) -> Floats:
    """The score of a sentence's having 1, 2, … `window` tokens."""
    prior: Floats = (weights.sentence + weights.length * np.log(np.arange(1, window + 1))).astype(np.float32)
    return prior
