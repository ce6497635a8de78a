"""From the Keras RetinaNet to ONNX, in floating point and in int8.

The graph is written directly, channels first and with normalisation folded in. That leaves no
transposes or shape arithmetic between convolutions, which would break up the int8 kernels.
"""

import logging
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import keras
import numpy as np
import onnx
from keras import layers
from onnx import TensorProto, helper

from symbiosis_vision.frames import Image
from symbiosis_vision.perception.retinanet import INPUT_NAME, OUTPUT_NAME
from symbiosis_vision.training.detector.network import Predictions, Standardise, Tensor
from symbiosis_vision.training.graph_writer import GraphWriter, folded, origin

_FLOAT_NODES = (
    *("standardise/", "conv1/", "pool/"),  # Int8 is slower on three channels.
    "layer1.",  # Rounding it would save an eighth of the time, and cost counts.
    *("class_output/", "box_output/", "predictions/"),  # Scores would be rounded into ties.
)


def to_onnx(network: keras.Model, *, half_size: bool = True) -> bytes:
    """With `half_size`, kernels are stored in 16 bits. The arithmetic is in 32 either way."""
    graph = _Graph(half_size)
    image = helper.make_tensor_value_info(INPUT_NAME, TensorProto.UINT8, [1, "height", "width", 3])
    output = helper.make_tensor_value_info(OUTPUT_NAME, TensorProto.FLOAT, [1, "anchors", 5])
    return graph.finish("retinanet", image, graph.write(network.output), output)


def to_int8(network: keras.Model, samples: Sequence[Image]) -> bytes:
    """Quantise, with ranges measured on pictures of the network's input size."""
    from symbiosis_vision.perception.runtime import quantization_tools

    tools = quantization_tools()
    model = onnx.load_from_string(to_onnx(network, half_size=False))
    feeds = iter([{INPUT_NAME: sample[None]} for sample in samples])

    class Samples(tools.CalibrationDataReader):  # type: ignore[name-defined]
        def get_next(self) -> Any:
            return next(feeds, None)

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "int8.onnx"
        logging.disable(logging.WARNING)  # It advises a pre-processing that this graph has had.
        try:
            tools.quantize_static(
                model,
                path,
                Samples(),
                per_channel=True,
                activation_type=tools.QuantType.QUInt8,
                # Without VNNI, x86 sums of full 8-bit weights saturate.
                reduce_range=True,
                nodes_to_exclude=[
                    node.name for node in model.graph.node if node.name.startswith(_FLOAT_NODES)
                ],
            )
        finally:
            logging.disable(logging.NOTSET)
        return path.read_bytes()


class _Graph(GraphWriter):
    def __init__(self, half_size: bool) -> None:
        super().__init__()
        self._half_size = half_size

    def _write_layer(self, layer: layers.Layer, inputs: list[Tensor]) -> str:
        if isinstance(layer, Standardise):
            return self._standardise()
        if isinstance(layer, layers.BatchNormalization):
            return self._convolve(*origin(inputs[0]), norm=layer)
        if isinstance(layer, layers.Conv2D):
            return self._convolve(layer, inputs)
        if isinstance(layer, layers.MaxPooling2D):
            # Pooling before the ReLU gives the same, and the ReLU has a quarter as much to do.
            rectified = origin(inputs[0])[1][0]
            stem = self.write(origin(rectified)[1][0])
            pooled = self.add(
                "pool", "MaxPool", stem, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4
            )
            return self.add("pool", "Relu", pooled)
        names = [self.write(tensor) for tensor in inputs]
        if isinstance(layer, Predictions):
            return self._list_anchors(names)
        if isinstance(layer, layers.UpSampling2D):
            scales = self.constant("doubling", np.array([1, 1, 2, 2], np.float32))
            modes = {"coordinate_transformation_mode": "asymmetric", "nearest_mode": "floor"}
            return self.add("pyramid", "Resize", names[0], "", scales, **modes)
        return self.add(layer.name, {layers.ReLU: "Relu", layers.Add: "Add"}[type(layer)], *names)

    def _standardise(self) -> str:
        def add(operator: str, *inputs: str, **attributes: Any) -> str:
            return self.add("standardise", operator, *inputs, **attributes)

        image = add("Cast", add("Transpose", INPUT_NAME, perm=[0, 3, 1, 2]), to=TensorProto.FLOAT)
        centred = add("Sub", image, add("GlobalAveragePool", image))
        variances = add("GlobalAveragePool", add("Mul", centred, centred))
        deviation = add("Sqrt", add("ReduceMean", variances))
        floor = self.constant("floor", np.array(Standardise.FLOOR, np.float32))
        return add("Mul", centred, add("Reciprocal", add("Add", deviation, floor)))

    def _convolve(self, layer: layers.Conv2D, inputs: list[Tensor], norm: Any = None) -> str:
        kernel, bias = layer.get_weights() if norm is None else folded(layer, norm)
        kernel = kernel.transpose(3, 2, 0, 1).astype(np.float16 if self._half_size else np.float32)
        weights = self.constant(f"{layer.name}.kernel", kernel)
        if self._half_size:
            weights = self.add(layer.name, "Cast", weights, to=TensorProto.FLOAT)
        before, its_inputs = origin(inputs[0])
        source = self.write(
            its_inputs[0] if isinstance(before, layers.ZeroPadding2D) else inputs[0]
        )
        # Each use of a shared head has its own bias, whose int8 scale follows that of its input.
        biases = self.constant(f"{layer.name}.bias{len(self.nodes)}", bias.astype(np.float32))
        side = layer.kernel_size[0]
        shape = {"kernel_shape": [side] * 2, "strides": layer.strides, "pads": [side // 2] * 4}
        output = self.add(layer.name, "Conv", source, weights, biases, **shape)
        is_rectified = layer.activation is keras.activations.relu
        return self.add(layer.name, "Relu", output) if is_rectified else output

    def _list_anchors(self, maps: list[str]) -> str:
        shape = self.constant("by_anchor", np.array([1, 5, -1]))
        levels = [
            self.add("predictions", "Concat", *maps[first : first + 2], axis=1)
            for first in range(0, len(maps), 2)
        ]
        flat = [self.add("predictions", "Reshape", level, shape) for level in levels]
        joined = self.add("predictions", "Concat", *flat, axis=2)
        return self.add("predictions", "Transpose", joined, perm=[0, 2, 1])
