"""The beam search for one rule, over a table with a row for each route and a column of bits for each condition.

Rows that are examples come first, in whole 64-bit words; the others are errors. A rule's rows are kept as its
non-zero words alone, so it gets cheaper to test as it gets more specific.
"""

import numpy as np
from numpy.typing import NDArray

from framewire.arrays import Flags, Ints, compiled
from framewire_workers.semantics.graph import SHAPE
from framewire_workers.semantics.sheet import describe

Bits = NDArray[np.uint64]
Costs = NDArray[np.float64]
MOST_CONDITIONS = 6
_COUNTER_EXAMPLES = 6
_MOST_OPTIONS = 4096
# The columns of a beam. A rule's conditions are columns of the table, and ~column where negated.
_SCORE, _RANK, _COST, _COVERS, _ERRORS, _SEED, _PARENT, _ADDED = range(8)
_1, _2, _4, _56 = map(np.uint64, (1, 2, 4, 56))
_PAIRS, _NIBBLES, _BYTES, _SUM = (np.uint64(0x0101010101010101 * byte) for byte in (0x55, 0x33, 0x0F, 1))


@compiled
def _ones(word: np.uint64) -> int:
    """The compiler turns this into one instruction."""
    word = word - (word >> _1 & _PAIRS)
    word = (word & _NIBBLES) + (word >> _2 & _NIBBLES)
    return int(np.int64((word + (word >> _4) & _BYTES) * _SUM >> _56))


@compiled
def _options(
    table: Ints, facts: Ints, features: int, routes: Ints, columns: Ints, negated_costs: Costs,
    seed: int, places: Ints, words: Bits,
) -> Ints:  # fmt: skip
    """The seed's conditions, and the negations of others that are common among the errors in `places` and `words`."""
    votes = np.zeros(len(negated_costs), np.int32)
    last_voter = np.full(len(negated_costs), -1, np.int32)
    options = np.empty(2 * len(negated_costs), np.int32)
    count, voters = 0, min(len(places), _COUNTER_EXAMPLES)
    for voter in range(voters + 1):
        row = seed
        if voter:
            word = (2 * voter - 1) * len(places) // (2 * voters)
            row = 64 * places[word] + _ones(~words[word] & words[word] - _1)
        for condition in describe(table, facts, features, routes, row, row + 1)[1]:
            column = columns[condition]
            if column < 0 or last_voter[column] == voter or votes[column] < 0:
                continue
            last_voter[column] = voter
            votes[column] += 1 if voter else -1
            if not voter or (votes[column] == 1 + (voters > 3) and np.isfinite(negated_costs[column])):
                options[count] = ~column if voter else column
                count += 1
    return options[:count]


@compiled
def find_rule(
    table: Ints, facts: Ints, features: int, routes: Ints, columns: Ints,
    bits: Bits, costs: Costs, anchoring: Flags, example_words: int, usable: Bits, fresh: Bits,
    seeds: Ints, needs_anchoring: Flags, tolerance: float, cover: int, width: int, knobs: Costs,
) -> Ints:  # fmt: skip
    """The conditions of the best rule within the tolerance that covers one of the `seeds`; none if there is none.

    The search starts from each seed's bare path, and adds one condition at a time. A rule that is within the tolerance
    is not made more specific. `costs[negated, column]` is added to a rule's errors in ranking it. A seed that
    `needs_anchoring` must first take one of the `anchoring` conditions. `fresh` rows are those not yet covered.
    """
    old_weight, caution, prior, foil, min_new = knobs[0], knobs[1], knobs[2], knobs[3], knobs[4]
    room = max(width, len(seeds))
    beam, following = np.zeros((room, 8)), np.zeros((room, 8))
    conditions = np.empty((2, room, MOST_CONDITIONS + 1), np.int32)
    places = np.empty((2, room, len(usable)), np.int32)
    words = np.empty((2, room, len(usable)), np.uint64)
    sizes = np.zeros((2, room, 2), np.int64)  # how many words hold examples, and how many there are in all
    best, best_score = np.empty(0, np.int32), 1.0
    # The bare paths are found like any other rule: by adding a condition, the shape, to a rule that covers all.
    size = len(seeds)
    for seed in range(size):
        beam[seed, _SEED], beam[seed, _ERRORS], beam[seed, _COVERS] = seed, np.inf, np.inf
    for length in range(MOST_CONDITIONS + 1):
        now, then = length % 2, 1 - length % 2
        kept, limit = 0, room if length == 0 else width
        for state in range(size):
            seed = int(beam[state, _SEED])
            if length == 0:
                place, word = np.arange(len(usable)).astype(np.int32), usable
                examples, options = example_words, columns[routes[seeds[seed], SHAPE] : routes[seeds[seed], SHAPE] + 1]
            else:
                if (prior + beam[state, _COST]) / (beam[state, _COVERS] + 2 * prior + beam[state, _COST]) >= best_score:
                    continue
                examples, total = sizes[now, state, 0], sizes[now, state, 1]
                place, word = places[now, state, :total], words[now, state, :total]
                options = _options(
                    table, facts, features, routes, columns, costs[1], seeds[seed], place[examples:], word[examples:]
                )
            for option in options:
                column = option if option >= 0 else ~option
                if length == 1 and needs_anchoring[seed] and not (option >= 0 and anchoring[column]):
                    continue
                flip = np.uint64(0) if option >= 0 else ~np.uint64(0)
                cost = beam[state, _COST] + costs[int(option < 0), column]
                covers = new = 0
                for at in range(examples):
                    hit = word[at] & (bits[column, place[at]] ^ flip)
                    covers += _ones(hit)
                    new += _ones(hit & fresh[place[at]])
                gain = new + old_weight * (covers - new)
                if covers < cover or new < min_new or (prior + cost) / (gain + 2 * prior + cost) >= best_score:
                    continue
                worst = 0
                for entry in range(kept):
                    if following[entry, _RANK] > following[worst, _RANK]:
                        worst = entry
                # Counting stops once the rule can be neither taken nor kept in the beam.
                hopeless = np.inf
                if kept == limit and not foil:
                    rank = following[worst, _RANK]
                    hopeless = max(
                        rank * (gain + prior) / (1 - rank) - prior - cost, tolerance * covers / (1 - tolerance)
                    )
                errors = new_errors = 0
                loss = 0.0
                for at in range(examples, len(place)):
                    hit = word[at] & (bits[column, place[at]] ^ flip)
                    if hit:
                        errors += _ones(hit)
                        new_errors += _ones(hit & fresh[place[at]])
                        loss = new_errors + old_weight * (errors - new_errors)
                        if loss > hopeless + 1e-6:
                            break
                unfinished = length == 0 and needs_anchoring[seed]
                anchors_now = length == 1 and needs_anchoring[seed]
                if loss > hopeless + 1e-6 or (loss >= beam[state, _ERRORS] and not anchors_now):
                    continue
                score = (loss + prior + cost) / (gain + loss + 2 * prior + cost)
                doubt = caution * cost
                within = errors + doubt <= tolerance * (covers + errors + doubt) + 1e-9
                if within and new_errors + doubt <= tolerance * (new + new_errors + doubt) + 1e-9 and not unfinished:
                    if score < best_score:
                        best, best_score = np.append(conditions[now, state, :length], np.int32(option)), score
                    continue
                rank = score
                if foil and length:
                    rank = -(gain**foil) * ((gain + prior * 0.1) / (gain + loss + cost + prior))
                slot = kept if kept < limit else worst
                for entry in range(kept if length else 0):
                    if following[entry, _COVERS] == gain and following[entry, _ERRORS] == loss:
                        slot = entry
                if slot == kept or rank < following[slot, _RANK]:
                    following[slot, _RANK], following[slot, _COST] = rank, cost
                    following[slot, _COVERS], following[slot, _ERRORS] = gain, loss
                    following[slot, _SEED], following[slot, _PARENT], following[slot, _ADDED] = seed, state, option
                    kept += slot == kept
        for entry in range(kept):
            state, option = int(following[entry, _PARENT]), int(following[entry, _ADDED])
            for position in range(length):
                conditions[then, entry, position] = conditions[now, state, position]
            conditions[then, entry, length] = option
            column = option if option >= 0 else ~option
            flip = np.uint64(0) if option >= 0 else ~np.uint64(0)
            total = examples = 0
            for at in range(sizes[now, state, 1] if length else len(usable)):
                where = places[now, state, at] if length else at
                hit = (words[now, state, at] if length else usable[at]) & (bits[column, where] ^ flip)
                if hit:
                    places[then, entry, total], words[then, entry, total] = where, hit
                    total += 1
                    examples += where < example_words
            sizes[then, entry, 0], sizes[then, entry, 1] = examples, total
        beam, following, size = following, beam, kept
    return best
