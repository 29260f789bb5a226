"""Which conditions the learner may use, and how much it distrusts each.

Thousands of conditions are tried for every rule, so some fit by chance. A cost, counted as a fraction of an error,
makes a rule about the path and its two ends win over one about the words that happened to stand near them.
"""

from collections.abc import Iterable

import numpy as np

from framewire.arrays import Flags
from framewire.domain.rules import LONGEST_PATH, SCOPES
from framewire_workers.semantics import sheet
from framewire_workers.semantics.beam import Costs
from framewire_workers.semantics.features import SHAPES, Vocabulary

NEVER = np.inf
# A feature's kind is `gloss` if it comes from the glossary, and else what stands before its colon.
_KINDS = ("gloss", "word", "like", "sem", "syn", "role", "frame", "place", "within")
_COSTS = {
    sheet.OWN:      (0.05,  0.12,  0.30,  0.10,  0.15,  0.15,  0.03,  0.10,  0.20),
    sheet.CASE:     (0.10,  0.10,  NEVER, NEVER, 0.15,  NEVER, NEVER, NEVER, NEVER),
    sheet.CHILD:    (0.25,  0.35,  0.70,  0.50,  0.60,  0.40,  NEVER, NEVER, NEVER),
    sheet.SUBJECT:  (0.25,  0.50,  0.60,  0.35,  0.60,  NEVER, NEVER, NEVER, NEVER),
    sheet.OBJECT:   (0.20,  0.35,  0.50,  0.30,  0.60,  NEVER, NEVER, NEVER, NEVER),
    sheet.PARENT:   (0.30,  0.45,  0.80,  0.70,  0.60,  0.70,  NEVER, NEVER, NEVER),
    sheet.PREVIOUS: (0.35,  0.45,  0.90,  0.70,  0.70,  NEVER, NEVER, NEVER, NEVER),
    sheet.NEXT:     (0.35,  0.45,  0.90,  0.70,  0.70,  NEVER, NEVER, NEVER, NEVER),
    sheet.AROUND:   (0.70,  NEVER, NEVER, NEVER, NEVER, NEVER, NEVER, NEVER, NEVER),
    sheet.VIA:      (NEVER, NEVER, NEVER, NEVER, NEVER, 0.02,  NEVER, NEVER, NEVER),
    sheet.ACROSS:   (0.40,  0.60,  NEVER, NEVER, 0.40,  NEVER, NEVER, 0.30,  NEVER),
}  # fmt: skip
_FOR_NEGATING = 0.25
_FOR_A_MIDDLE_WORD = 0.05
_FOR_EACH_MOVE = 0.1
_FOR_IGNORING_THE_TREE = 0.45
# Of two features that fit equally well, the more general is slightly better.
_FOR_EACH_DOT = 0.01


def _kind(name: str, glossary_features: set[str]) -> int:
    kind = "gloss" if name in glossary_features else name.partition(":")[0]
    return _KINDS.index(kind if kind in _KINDS else "place")


class Preferences:
    def __init__(self, names: Iterable[str], glossary_features: set[str]) -> None:
        table = np.array([_COSTS[scope] for scope in range(len(SCOPES))])
        scope_bits = (np.isfinite(table) << np.arange(len(SCOPES))[:, None]).sum(axis=0).tolist()
        every = dict.fromkeys([*Vocabulary(()).names, *names])
        kinds = [_kind(name, glossary_features) for name in every]
        self.vocabulary = Vocabulary(zip(every, map(scope_bits.__getitem__, kinds), strict=True))
        dots = np.array([name.count(".") for name in every])
        costs = np.tile(table[:, kinds] + _FOR_EACH_DOT * dots, (2, LONGEST_PATH + 1, 1, 1))
        costs[1] += _FOR_NEGATING
        costs[:, 1:LONGEST_PATH] += _FOR_A_MIDDLE_WORD
        costs[1, 0, sheet.OWN, :SHAPES] = NEVER
        moves = [_FOR_EACH_MOVE * (shape.bit_length() - 1) for shape in range(1, SHAPES)]
        costs[0, 0, sheet.OWN, :SHAPES] = [_FOR_IGNORING_THE_TREE, *moves]
        self.costs: Costs = costs.reshape(2, -1)
        self._kinds = np.array(kinds)

    def anchoring(self, *, for_topics: bool, for_set_value: bool) -> Flags:
        """The conditions that say enough about a word for a rule to rest on them."""
        allowed = np.zeros((LONGEST_PATH + 1, len(SCOPES), len(self._kinds)), np.bool_)
        lexical = self._kinds <= _KINDS.index("like")
        if for_topics:
            allowed[0, sheet.OWN] = lexical
        else:
            allowed[LONGEST_PATH, sheet.OWN] = self._kinds <= _KINDS.index("sem")
            allowed[LONGEST_PATH, sheet.CHILD] = lexical & for_set_value
            allowed[0, sheet.OWN] = False
        return allowed.reshape(-1)
