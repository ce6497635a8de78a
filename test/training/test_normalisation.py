import keras
import numpy as np

from symbiosis_vision.training.normalisation import BatchNormalization


def test_it_trains_as_keras_own_layer_does():
    batch = np.random.default_rng(0).normal(3, 2, (16, 12, 12, 4)).astype(np.float32)
    ours, theirs = BatchNormalization(momentum=0.5), keras.layers.BatchNormalization(momentum=0.5)
    for training in True, False:
        np.testing.assert_allclose(
            ours(batch, training=training), theirs(batch, training=training), atol=2e-3
        )
