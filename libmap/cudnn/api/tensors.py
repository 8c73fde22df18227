"""Tensors and filters, and filling, scaling, adding and transforming them."""

from kermes.status import Differs
from libmap.cudnn.api.library import CUDNN, EITHER, descriptor
from libmap.declarations import BUILT_IN

CUDNN.enum_map(
    "cudnnDataType_t",
    to="miopenDataType_t",
    values={
        "CUDNN_DATA_FLOAT": "miopenFloat",
        "CUDNN_DATA_HALF": "miopenHalf",
        "CUDNN_DATA_BFLOAT16": "miopenBFloat16",
    },
)

TYPES = Differs("the vector, Boolean, complex, FP8 and 4-bit types are not supported")
FLOATING = Differs("only for float, double, half and bfloat16")
PADDING_ONLY = Differs("folding and negative padding are not supported")

for kind in ("Tensor", "Filter"):
    what = f"a {kind.lower()}"
    descriptor(kind, what)
    for form in ("4d", "Nd"):
        CUDNN.native(f"cudnnSet{kind}{form}Descriptor", f"Describes {what}.", TYPES)
        CUDNN.native(f"cudnnGet{kind}{form}Descriptor", f"Reads the description of {what}.")
    CUDNN.native(f"cudnnGet{kind}SizeInBytes", f"Gives the bytes that {what} spans.")
CUDNN.native("cudnnSetTensor4dDescriptorEx", "Describes a tensor by its strides.", TYPES)
CUDNN.native("cudnnSetTensorNdDescriptorEx", "Describes a tensor by its format.", TYPES)

CUDNN.native("cudnnSetTensor", "Fills a tensor.", FLOATING, backends=EITHER)
CUDNN.native("cudnnScaleTensor", "Scales a tensor.", FLOATING, backends=EITHER)
CUDNN.native("cudnnAddTensor", "Adds a tensor, with broadcasting.", FLOATING, backends=EITHER)
CUDNN.native("cudnnTransformTensor", "Changes layout or type.", FLOATING, backends=(BUILT_IN,))

descriptor("TensorTransform", "a transformation")
CUDNN.native("cudnnSetTensorTransformDescriptor", "Describes a transformation.")
CUDNN.native("cudnnGetTensorTransformDescriptor", "Reads the description of a transformation.")
CUDNN.native("cudnnInitTransformDest", "Describes a transformation's output.", PADDING_ONLY)
for name in ("cudnnTransformTensorEx", "cudnnTransformFilter"):
    CUDNN.native(name, "Pads, and changes layout or type.", PADDING_ONLY, backends=(BUILT_IN,))
