"""Runs a neural network with one hidden layer."""

from typing import NamedTuple

import numpy as np

from mediacrawl_extractors.formats.html.content.tree import Array


class Network(NamedTuple):
    # A row for each hidden unit, and a column for each feature.
    weights: Array
    biases: Array
    output_weights: Array
    output_bias: Array

    def chances(self, features: Array) -> Array:
        hidden = np.maximum(self.weights @ features.astype(np.float32) + self.biases[:, None], 0)
        chances: Array = 1 / (1 + np.exp(-(self.output_weights @ hidden + self.output_bias).clip(-30, 30)))
        return chances
