"""The chart's one vector instruction.

Its loops are too short for the compiler to vectorise well: the checks before each loop cost more than the loop.
"""

from collections.abc import Callable
from typing import Any, cast

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from framewire.arrays import Ints

LANES = 16

Cell = tuple[int, int, int]


def _raise_lanes(_typing: Any, table: Any, target: Any, source: Any, gain: Any) -> Any:
    """`table[target:][:LANES] = maximum(table[target:][:LANES], table[source:][:LANES] + gain)`, along the last axis.

    For compiled callers only. Nothing is checked: both runs must lie inside the table.
    """
    cell = types.UniTuple(types.intp, 3)

    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> None:
        vector = ir.VectorType(ir.IntType(32), LANES)
        array = context.make_array(table)(context, builder, values[0])
        to, origin = (
            builder.bitcast(
                cgutils.get_item_pointer(context, builder, table, array, cgutils.unpack_tuple(builder, index)),
                vector.as_pointer(),
            )
            for index in values[1:3]
        )
        zeros = vector([0] * LANES)
        gains = builder.shuffle_vector(builder.insert_element(zeros, values[3], ir.IntType(32)(0)), zeros, zeros)
        old = builder.load(to, align=4, typ=vector)
        new = builder.add(builder.load(origin, align=4, typ=vector), gains)
        builder.store(builder.select(builder.icmp_signed(">", new, old), new, old), to, align=4)

    return types.void(types.int32[:, :, ::1], cell, cell, types.int32), generate


raise_lanes = cast(Callable[[Ints, Cell, Cell, int], None], intrinsic(_raise_lanes))
