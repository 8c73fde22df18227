"""Element-wise operations, reductions, normalisations, dropout and spatial transformers."""

from kermes.status import Differs
from libmap.cudnn.api.library import CUDNN, EITHER, descriptor
from libmap.declarations import BUILT_IN

OURS = (BUILT_IN,)

# MIOpen lacks the other operations, or its minima and maxima treat NaNs in another way.
CUDNN.enum_map(
    "cudnnOpTensorOp_t",
    to="miopenTensorOp_t",
    values={"CUDNN_OP_TENSOR_ADD": "miopenTensorOpAdd", "CUDNN_OP_TENSOR_MUL": "miopenTensorOpMul"},
)
CUDNN.enum_map(
    "cudnnReduceTensorOp_t",
    to="miopenReduceTensorOp_t",
    values={
        f"CUDNN_REDUCE_TENSOR_{name}": f"MIOPEN_REDUCE_TENSOR_{name}"
        for name in ("ADD", "MUL", "AVG", "NORM1", "NORM2")
    },
)


for kind, what in {
    "OpTensor": "an element-wise operation",
    "ReduceTensor": "a reduction",
    "LRN": "local response normalisation",
}.items():
    descriptor(kind, what)
    CUDNN.native(f"cudnnSet{kind}Descriptor", f"Describes {what}.")
    CUDNN.native(f"cudnnGet{kind}Descriptor", f"Reads the description of {what}.")

CUDNN.native(
    "cudnnOpTensor",
    "Combines two tensors element by element, broadcasting the second.",
    Differs("takes no integer tensors, and CUDNN_OP_TENSOR_NOT only with an alpha1 of 1"),
    backends=EITHER,
)

CUDNN.native("cudnnGetReductionIndicesSize", "The bytes of a reduction's indices.")
CUDNN.native("cudnnGetReductionWorkspaceSize", "The bytes of a reduction's workspace.")
CUDNN.native(
    "cudnnReduceTensor",
    "Reduces the dimensions in which the output has one element.",
    Differs("takes no integer tensors"),
    backends=EITHER,
)

CUDNN.native("cudnnLRNCrossChannelForward", "Normalises by nearby channels.", backends=EITHER)
CUDNN.native("cudnnLRNCrossChannelBackward", "The gradient of that normalisation.", backends=OURS)

descriptor("Dropout", "dropout")
CUDNN.native("cudnnDropoutGetStatesSize", "The bytes of the random generator's states.")
CUDNN.native("cudnnDropoutGetReserveSpaceSize", "The bytes of a tensor's dropout mask.")
CUDNN.native("cudnnSetDropoutDescriptor", "Describes dropout and seeds its states.", backends=OURS)
CUDNN.native("cudnnRestoreDropoutDescriptor", "Describes dropout with states that were saved.")
CUDNN.native("cudnnGetDropoutDescriptor", "Reads the description of dropout.")
CUDNN.native(
    "cudnnDropoutForward",
    "Zeroes random elements and scales up the rest.",
    Differs("the generator is not cuDNN's, so a seed gives other masks"),
    backends=OURS,
)
CUDNN.native("cudnnDropoutBackward", "Applies a forward pass's mask to a gradient.", backends=OURS)

CUDNN.native("cudnnDeriveNormTensorDescriptor", "Describes a normalisation's parameters.")
for query, what in {
    "ForwardTrainingWorkspace": "the forward pass's workspace",
    "BackwardWorkspace": "the backward pass's workspace",
    "TrainingReserveSpace": "the reserve space",
}.items():
    CUDNN.native(f"cudnnGetNormalization{query}Size", f"The bytes of {what} in normalisation.")
for name, what in {
    "ForwardInference": "with given statistics",
    "ForwardTraining": "with the batch's statistics",
    "Backward": "backward",
}.items():
    backends = (BUILT_IN,) if name == "ForwardTraining" else EITHER
    CUDNN.native(f"cudnnNormalization{name}", f"Batch normalisation {what}.", backends=backends)

descriptor("SpatialTransformer", "a spatial transformer")
CUDNN.native("cudnnSetSpatialTransformerNdDescriptor", "Describes a spatial transformer's output.")
for name, doc in {
    "GridGeneratorForward": "Makes the sampling grid of an affine map.",
    "GridGeneratorBackward": "The gradient of the affine map, from that of its grid.",
    "SamplerForward": "Samples images at the points of a grid, bilinearly.",
    "SamplerBackward": "The gradients of the sampled images and of the grid.",
}.items():
    CUDNN.native(f"cudnnSpatialTf{name}", doc, backends=OURS)
