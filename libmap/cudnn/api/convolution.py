"""Convolutions."""

from kermes.status import Differs, Ignored
from libmap.cudnn.api.library import CUDNN, EITHER, descriptor

descriptor("Convolution", "a convolution")
for form in ("2d", "Nd"):
    CUDNN.native(f"cudnnSetConvolution{form}Descriptor", "Describes a convolution.")
    CUDNN.native(f"cudnnGetConvolution{form}Descriptor", "Reads the description of a convolution.")
    CUDNN.native(f"cudnnGetConvolution{form}ForwardOutputDim", "Gives the output's dimensions.")
CUDNN.native("cudnnSetConvolutionGroupCount", "Sets the number of groups.")
CUDNN.native(
    "cudnnSetConvolutionMathType",
    "Sets the math type.",
    Ignored("float data is never narrowed, and MIOpen decides when to use matrix instructions"),
)
CUDNN.native(
    "cudnnSetConvolutionReorderType", "Sets the reorder type.", Ignored("it is for INT8x32 filters")
)
for setting in ("GroupCount", "MathType", "ReorderType"):
    CUDNN.native(f"cudnnGetConvolution{setting}", f"Gives what cudnnSetConvolution{setting} set.")

SUMS = Differs("no integer types; summation order, and so the last bits, may not match cuDNN")
CHOICE = Differs("every algorithm runs; they differ only in whether they are deterministic")

for name, what in (
    ("Forward", "a convolution"),
    ("BackwardData", "the gradient of a convolution's input"),
    ("BackwardFilter", "the gradient of a convolution's filter"),
):
    CUDNN.native(f"cudnnConvolution{name}", f"Computes {what}.", SUMS, backends=EITHER)
    CUDNN.native(f"cudnnGetConvolution{name}WorkspaceSize", f"Gives the workspace for {what}.")
    CUDNN.native(f"cudnnGetConvolution{name}AlgorithmMaxCount", f"Counts algorithms for {what}.")
    CUDNN.native(f"cudnnGetConvolution{name}Algorithm_v7", f"Ranks algorithms for {what}.", CHOICE)
    for find in (f"cudnnFindConvolution{name}Algorithm", f"cudnnFindConvolution{name}AlgorithmEx"):
        CUDNN.native(find, f"Times the algorithms for {what}.", CHOICE, backends=EITHER)

CUDNN.native("cudnnConvolutionBackwardBias", "Computes a bias's gradient.", SUMS, backends=EITHER)
CUDNN.native(
    "cudnnConvolutionBiasActivationForward",
    "Convolves, adds a tensor and a bias, and applies an activation.",
    SUMS,
    backends=EITHER,
)
