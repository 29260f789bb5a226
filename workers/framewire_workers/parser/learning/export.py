"""The trained network as int8 tables and two ONNX graphs.

Both graphs take `inputs` [steps, rows, width], `lengths` [rows], `cells` (which of the steps * rows hold a token) and
`carry` [2 * layers, rows, hidden], the forward LSTMs' starting state, and give the rows of an `Encoding`. In `block`
there is one row, whose steps past `lengths` are look-ahead; it also gives the carry at the block's end.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from framewire.network.encoding import STARTS, STATIC_WIDTH
from framewire_workers.parser.learning.heads import HIDDEN_WIDTHS
from framewire_workers.parser.learning.student import HIDDEN, LAYERS, PIECE_WIDTH, TRAIT_WIDTH, Student

Array = NDArray[Any]
Weights = dict[str, Array]

_WEIGHT_RANGE = 63  # eight bits overflow the int8 instructions of processors without VNNI
_STATIC_RANGE = 3.0
_GATE_ORDER = [0, 3, 1, 2]  # PyTorch's input, forget, cell, output; in ONNX the output gate is second


def export(student: Student) -> Weights:
    weights = {name: weight.numpy() for name, weight in student.state_dict().items()}
    pieces, piece_scales = _quantised(weights["pieces"], 127)
    traits, trait_scales = _quantised(weights["traits.weight"], 127)
    return {
        "pieces": pieces,
        "piece_scales": piece_scales,
        "traits": traits,
        "trait_scales": trait_scales,
        "marks": weights["places.weight"][:, None] + weights["pauses.weight"],
        "distance_bias": weights["heads.distance_bias"],
        "label_distance": weights["heads.label_distance.weight"],
        "label_weight": weights["heads.label.weight"],
        "label_bias": weights["heads.label.bias"],
        "carry_shape": np.array([2 * LAYERS, 1, HIDDEN]),
        "row_width": np.array(STARTS["vectors"] + 2 * HIDDEN + STATIC_WIDTH),
        "whole_graph": _Graph(weights).build(looks_ahead=False),
        "block_graph": _Graph(weights).build(looks_ahead=True),
    }


def _quantised(matrix: Array, largest: int) -> tuple[Array, Array]:
    """Whole numbers up to `largest`, and a scale for each row."""
    scales = (np.abs(matrix).max(1) / largest + 1e-12).astype(np.float32)
    return np.round(matrix / scales[:, None]).astype(np.int8), scales


class _Graph:
    def __init__(self, weights: Weights) -> None:
        self._weights = weights
        self._nodes: list[Any] = []
        self._constants: dict[tuple[object, ...], Any] = {}

    def build(self, *, looks_ahead: bool) -> Array:
        starts = self._node("Split", "carry", outputs=2 * LAYERS, axis=0)
        states, carry = "inputs", []
        for layer in range(LAYERS):
            start = starts[2 * layer : 2 * layer + 2]
            if looks_ahead:
                block, *end = self._lstm(self._block(states), layer, "forward", "", *start)
                carry += end
                parts = [block]
                if layer < LAYERS - 1:
                    ahead = self._one("Slice", states, self._keep(), np.array([1 << 30]), np.array([0]))
                    parts.append(self._lstm(ahead, layer, "forward", "", *end)[0])
                forward = self._one("Concat", *parts, axis=0)
                backward = self._lstm(states, layer, "reverse", "", "", "")[0]
                backward = backward if layer < LAYERS - 1 else self._block(backward)
            else:
                forward = self._lstm(states, layer, "forward", "lengths", *start)[0]
                backward = self._lstm(states, layer, "reverse", "lengths", "", "")[0]
            states = self._one("Squeeze", self._one("Concat", forward, backward, axis=3), np.array([1]))
        cells = self._block("cells") if looks_ahead else "cells"
        outputs = [
            self._rows(*(self._one("Gather", self._one("Flatten", x, axis=2), cells) for x in (states, "inputs")))
        ]
        if looks_ahead:
            outputs.append(self._one("Concat", *carry, axis=0))
        describe = helper.make_tensor_value_info
        inputs = [
            describe("inputs", TensorProto.FLOAT, ["steps", "rows", PIECE_WIDTH + TRAIT_WIDTH]),
            describe("lengths", TensorProto.INT32, ["rows"]),
            describe("cells", TensorProto.INT32, ["tokens"]),
            describe("carry", TensorProto.FLOAT, [2 * LAYERS, "rows", HIDDEN]),
        ]
        described = [describe(name, TensorProto.FLOAT, None) for name in outputs]
        graph = helper.make_graph(self._nodes, "framewire", inputs, described, list(self._constants.values()))
        operators = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
        return np.frombuffer(
            helper.make_model(graph, opset_imports=operators, ir_version=8).SerializeToString(), np.uint8
        )

    def _rows(self, states: str, inputs: str) -> str:
        hidden = self._linear(states, "hidden")
        dependents, heads, tags, *labels = self._node("Split", hidden, np.array(HIDDEN_WIDTHS), outputs=5, axis=1)
        dependents, heads, tags = (self._one("Relu", part) for part in (dependents, heads, tags))
        static = self._one("Slice", inputs, np.array([0]), np.array([STATIC_WIDTH]), np.array([1]))
        static = self._one("Div", static, np.array(_STATIC_RANGE, np.float32))
        static = self._one("Clip", static, np.array(-1, np.float32), np.array(1, np.float32))
        parts = self._linear(dependents, "arc"), heads, *labels, self._linear(tags, "tags"), states, static
        return self._one("Concat", *parts, axis=1)

    def _keep(self) -> str:
        return self._one("Cast", "lengths", to=TensorProto.INT64)

    def _block(self, steps: str) -> str:
        return self._one("Slice", steps, np.array([0]), self._keep(), np.array([0]))

    def _linear(self, inputs: str, name: str) -> str:
        weight, scales = _quantised(self._weights[f"heads.{name}.weight"], _WEIGHT_RANGE)
        bias = self._weights[f"heads.{name}.bias"]
        return self._one("DynamicQuantizeMatMul", inputs, weight.T, scales, "", bias, domain="com.microsoft")

    def _lstm(self, inputs: str, layer: int, direction: str, lengths: str, state: str, cell: str) -> list[str]:
        def gates(name: str) -> Array:
            weight = self._weights[f"layers.{layer}.{name}_l0{'_reverse' * (direction == 'reverse')}"]
            return weight.reshape(4, HIDDEN, -1)[_GATE_ORDER].reshape(weight.shape)

        (across, across_scales), (along, along_scales) = (
            _quantised(gates(name), _WEIGHT_RANGE) for name in ("weight_ih", "weight_hh")
        )
        bias, zeros = np.concatenate([gates("bias_ih"), gates("bias_hh")])[None], np.zeros((1, 4 * HIDDEN), np.int8)
        return self._node(
            "DynamicQuantizeLSTM",
            *(inputs, across.T[None], along.T[None], bias, lengths, state, cell, ""),
            *(across_scales[None], zeros, along_scales[None], zeros),
            outputs=3,
            domain="com.microsoft",
            hidden_size=HIDDEN,
            direction=direction,
        )

    def _one(self, operator: str, *inputs: str | Array, **attributes: Any) -> str:
        return self._node(operator, *inputs, outputs=1, **attributes)[0]

    def _node(self, operator: str, *inputs: str | Array, outputs: int, **attributes: Any) -> list[str]:
        names = [f"{operator}_{len(self._nodes)}_{number}" for number in range(outputs)]
        sources = [source if isinstance(source, str) else self._constant(source) for source in inputs]
        self._nodes.append(helper.make_node(operator, sources, names, **attributes))
        return names

    def _constant(self, array: Array) -> str:
        key = (array.dtype, array.shape, array.tobytes())
        if key not in self._constants:
            self._constants[key] = numpy_helper.from_array(array, f"constant_{len(self._constants)}")
        return str(self._constants[key].name)
