"""Batch normalisation that trains quickly on a CPU."""

from typing import Any

import keras
from keras import layers


class BatchNormalization(layers.BatchNormalization):
    """Keras' own layer, in one TensorFlow kernel. Weight files know a layer by its class name."""

    def call(self, inputs: Any, training: bool | None = None, mask: Any = None) -> Any:
        if not (training and self.trainable and keras.backend.backend() == "tensorflow"):
            return super().call(inputs, training=training, mask=mask)
        import tensorflow as tf

        outputs, *statistics = tf.compat.v1.nn.fused_batch_norm(
            inputs, self.gamma, self.beta, epsilon=self.epsilon
        )
        for moving, latest in zip(
            (self.moving_mean, self.moving_variance), statistics, strict=True
        ):
            moving.assign(self.momentum * moving + (1 - self.momentum) * latest)
        return outputs
