"""The covering learner: take an uncovered example as seed, search for a rule that covers it, mark what it covers."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from framewire.arrays import Flags, Ints, compiled
from framewire.domain.definition import Learning
from framewire_workers.semantics.beam import Bits, Costs, find_rule
from framewire_workers.semantics.features import SHAPES
from framewire_workers.semantics.graph import SHAPE
from framewire_workers.semantics.sheet import Sheet, condition_count, describe

KNOBS = dict(old=0.0, caution=0.0, prior=1.0, foil=0.0, min_new=1, ladder=())
_TABLE_BYTES = 100_000_000
_ROUTES_AT_ONCE = 1024


@dataclass
class Problem:
    """Routes, each of which is an example of what is to be learned or would be an error."""

    routes: Ints
    is_example: Flags
    items: Ints  # routes to the same word from the same anchor have the same number
    held_out: Flags  # in the tuning set
    needs_anchoring: Flags  # a rule on this route must name a word or a class
    costs: Costs  # [negated, condition]
    anchoring: Flags  # [condition]


@dataclass
class Found:
    conditions: list[int]  # the first is the shape; ~condition is negated
    covers: int
    errors: int
    items: Ints


def cover(sheet: Sheet, problem: Problem, learning: Learning) -> Iterator[Found]:
    examples = np.flatnonzero(problem.is_example)
    if len(examples) < learning.cover:
        return
    # Examples are padded to whole words with rows that no rule can use.
    padding = -len(examples) % 64
    errors = np.flatnonzero(~problem.is_example)
    examples, errors = (part[np.argsort(problem.routes[part, SHAPE], kind="stable")] for part in (examples, errors))
    rows = np.concatenate([examples, examples[:1].repeat(padding), errors])
    real = np.ones(len(rows), np.bool_)
    real[len(examples) : len(examples) + padding] = False
    routes, items, held_out = problem.routes[rows], problem.items[rows], problem.held_out[rows]
    conditions, columns, bits = _tabulate(sheet, routes, len(examples), problem.costs, learning.cover)
    table = sheet.table, sheet.facts, sheet.features, routes, columns, bits
    choices = (
        np.ascontiguousarray(problem.costs[:, conditions]),
        problem.anchoring[conditions],
        (len(examples) + padding) // 64,
    )
    everything, usable = _pack(real), _pack(real & ~held_out)
    seeds: dict[int, list[int]] = {}
    for row in np.flatnonzero(~held_out[: len(examples)]).tolist():
        seeds.setdefault(items.item(row), []).append(row)
    covered = np.zeros(items.max() + 1, np.bool_)
    fresh = everything
    knobs = np.array([KNOBS[k] for k in ("old", "caution", "prior", "foil", "min_new")], float)
    for tolerance, least in [*KNOBS["ladder"], (learning.tolerance, learning.cover)]:
        for item, seed_rows in sorted(seeds.items()):
            if covered[item]:
                continue
            start = np.array(seed_rows, np.int32), problem.needs_anchoring[rows[seed_rows]]
            rule = find_rule(*table, *choices, usable, fresh, *start, tolerance, least, learning.beam, knobs).tolist()
            if not rule:
                continue
            matching = np.bitwise_and.reduce([everything, *(bits[c] if c >= 0 else ~bits[~c] for c in rule)])
            fired = np.flatnonzero(np.unpackbits(matching.view(np.uint8), bitorder="little"))
            right = fired < len(examples)
            if _refuted(right[held_out[fired]], learning.tolerance):
                continue
            covered[items[fired]] = True
            fresh = _pack(~covered[items])
            numbers = [conditions.item(c) if c >= 0 else ~conditions.item(~c) for c in rule]
            yield Found(numbers, int(right.sum()), int((~right).sum()), items[fired])


def _refuted(right: Flags, tolerance: float) -> bool:
    """Whether a rule's firings in the tuning set are wrong more often than right, and than the tolerance allows."""
    return bool((~right).sum() > max(tolerance, 0.5) * len(right))


def _pack(flags: Flags) -> Bits:
    packed = np.zeros(-(-len(flags) // 64), np.uint64)
    packed.view(np.uint8)[: -(-len(flags) // 8)] = np.packbits(flags, bitorder="little")
    return packed


def _tabulate(sheet: Sheet, routes: Ints, examples: int, costs: Costs, cover: int) -> tuple[Ints, Ints, Bits]:
    """The conditions worth a column, each condition's column or -1, and the bits [column, row // 64]."""
    count = condition_count(sheet.features)
    support = _count(sheet.table, sheet.facts, sheet.features, routes[:examples], count)
    errors = routes[examples :: 1 + len(routes) // 20_000]
    against = _count(sheet.table, sheet.facts, sheet.features, np.ascontiguousarray(errors), count)
    useful = ((support >= cover) & np.isfinite(costs[0])) | ((against >= cover) & np.isfinite(costs[1]))
    useful[:SHAPES] = True
    support[:SHAPES] = len(routes)
    conditions = np.flatnonzero(useful)
    width = -(-len(routes) // 64)
    by_worth = np.lexsort((-against[conditions], -support[conditions]))
    conditions = np.sort(conditions[by_worth[: max(_TABLE_BYTES // (8 * width), 1000)]]).astype(np.int32)
    columns = np.full(count, -1, np.int32)
    columns[conditions] = np.arange(len(conditions))
    bits = np.zeros((len(conditions), width), np.uint64)
    _fill(sheet.table, sheet.facts, sheet.features, routes, columns, bits)
    return conditions, columns, bits


@compiled
def _count(table: Ints, facts: Ints, features: int, routes: Ints, conditions: int) -> Ints:
    counts = np.zeros(conditions, np.int32)
    for first in range(0, len(routes), _ROUTES_AT_ONCE):
        for condition in describe(table, facts, features, routes, first, min(first + _ROUTES_AT_ONCE, len(routes)))[1]:
            counts[condition] += 1
    return counts


@compiled
def _fill(table: Ints, facts: Ints, features: int, routes: Ints, columns: Ints, bits: Bits) -> None:
    block = np.zeros(len(bits), np.uint64)
    for word in range(bits.shape[1]):
        at, held = describe(table, facts, features, routes, 64 * word, min(64 * word + 64, len(routes)))
        for row in range(len(at) - 1):
            for position in range(at[row], at[row + 1]):
                column = columns[held[position]]
                if column >= 0:
                    block[column] |= np.uint64(1) << np.uint64(row)
        for column in range(len(bits)):
            if block[column]:
                bits[column, word], block[column] = block[column], 0
