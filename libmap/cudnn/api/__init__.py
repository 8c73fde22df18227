"""The rows of libcudnn. Importing a module declares its rows."""

from libmap.cudnn.api import basics, convolution, layers, refused, tensors
from libmap.cudnn.api.library import CUDNN

__all__ = ["CUDNN", "basics", "convolution", "layers", "refused", "tensors"]
