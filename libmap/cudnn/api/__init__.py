"""The rows of libcudnn. Importing a module declares its rows."""

from libmap.cudnn.api import basics, convolution, layers, other_layers, refused, sequences, tensors
from libmap.cudnn.api.library import CUDNN

__all__ = [
    "CUDNN",
    "basics",
    "convolution",
    "layers",
    "other_layers",
    "refused",
    "sequences",
    "tensors",
]
