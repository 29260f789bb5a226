"""Every projective tree of a few words, by enumeration, to hold the charts against."""

from functools import cache
from itertools import product

import numpy as np


def _reaches(tree, word, ancestor):
    for _ in range(len(tree) + 1):
        if word == ancestor:
            return True
        if word == -1:
            return False
        word = tree[word]
    return False


def is_projective_tree(tree):
    return (
        list(tree).count(-1) == 1
        and all(_reaches(tree, word, -1) for word in range(len(tree)))
        and all(
            _reaches(tree, between, head)
            for word, head in enumerate(tree)
            if head != -1
            for between in range(min(word, head) + 1, max(word, head))
        )
    )


@cache
def projective_trees(length):
    choices = [[head for head in range(-1, length) if head != word] for word in range(length)]
    return [tree for tree in product(*choices) if is_projective_tree(tree)]


def random_scores(rng, length):
    """Dependents, heads, root and distance bias. Small whole numbers, so that sums are exact and ties are common."""
    return tuple(rng.integers(-3, 4, shape).astype(np.float32) for shape in [(length, 3), (length, 3), length, 5])


def tree_score(scores, tree, first=0):
    """The score of a tree over the words from `first` on, whose heads count from `first` too."""
    dependents, heads, root, bias = scores
    middle = len(bias) // 2
    return sum(
        root[first + word]
        if head == -1
        else dependents[first + word] @ heads[first + head] + bias[max(-middle, min(middle, head - word)) + middle]
        for word, head in enumerate(tree)
    )
