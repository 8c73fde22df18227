"""Activation, softmax, pooling and batch normalisation."""

from kermes.status import Differs
from libmap.cudnn.api.library import CUDNN, EITHER, descriptor
from libmap.declarations import BUILT_IN

ROUNDING = Differs("the last bits may not match cuDNN")


def layer(name: str, doc: str) -> None:
    """Declare a function that computes a pass of a layer."""
    CUDNN.native(name, doc, ROUNDING, backends=EITHER)


CUDNN.enum_map(
    "cudnnActivationMode_t",
    to="miopenActivationMode_t",
    values={
        "CUDNN_ACTIVATION_SIGMOID": "miopenActivationLOGISTIC",
        "CUDNN_ACTIVATION_RELU": "miopenActivationRELU",
        "CUDNN_ACTIVATION_TANH": "miopenActivationTANH",
        "CUDNN_ACTIVATION_CLIPPED_RELU": "miopenActivationCLIPPEDRELU",
        "CUDNN_ACTIVATION_ELU": "miopenActivationELU",
    },
)
descriptor("Activation", "an activation")
CUDNN.native("cudnnSetActivationDescriptor", "Describes an activation.")
CUDNN.native("cudnnGetActivationDescriptor", "Reads the description of an activation.")
CUDNN.native("cudnnSetActivationDescriptorSwishBeta", "Sets swish's beta.")
CUDNN.native("cudnnGetActivationDescriptorSwishBeta", "Gives swish's beta.")
layer("cudnnActivationForward", "Applies an activation.")
layer("cudnnActivationBackward", "Computes an activation's gradient.")

CUDNN.enum_map(
    "cudnnSoftmaxAlgorithm_t",
    to="miopenSoftmaxAlgorithm_t",
    values={
        "CUDNN_SOFTMAX_FAST": "MIOPEN_SOFTMAX_FAST",
        "CUDNN_SOFTMAX_ACCURATE": "MIOPEN_SOFTMAX_ACCURATE",
        "CUDNN_SOFTMAX_LOG": "MIOPEN_SOFTMAX_LOG",
    },
)
layer("cudnnSoftmaxForward", "Computes softmax or its logarithm.")
layer("cudnnSoftmaxBackward", "Computes softmax's gradient.")

CUDNN.enum_map(
    "cudnnPoolingMode_t",
    to="miopenPoolingMode_t",
    values={
        "CUDNN_POOLING_MAX": "miopenPoolingMax",
        "CUDNN_POOLING_MAX_DETERMINISTIC": "miopenPoolingMax",
        "CUDNN_POOLING_AVERAGE_COUNT_INCLUDE_PADDING": "miopenPoolingAverageInclusive",
        "CUDNN_POOLING_AVERAGE_COUNT_EXCLUDE_PADDING": "miopenPoolingAverage",
    },
)
descriptor("Pooling", "pooling")
for form in ("2d", "Nd"):
    CUDNN.native(f"cudnnSetPooling{form}Descriptor", "Describes pooling.")
    CUDNN.native(f"cudnnGetPooling{form}Descriptor", "Reads the description of pooling.")
    CUDNN.native(f"cudnnGetPooling{form}ForwardOutputDim", "Gives the output's dimensions.")
layer("cudnnPoolingForward", "Takes the maximum or the average of each window.")
layer("cudnnPoolingBackward", "Computes pooling's gradient.")

CUDNN.enum_map(
    "cudnnBatchNormMode_t",
    to="miopenBatchNormMode_t",
    values={
        "CUDNN_BATCHNORM_PER_ACTIVATION": "miopenBNPerActivation",
        "CUDNN_BATCHNORM_SPATIAL": "miopenBNSpatial",
        "CUDNN_BATCHNORM_SPATIAL_PERSISTENT": "miopenBNSpatial",
    },
)
CUDNN.native("cudnnDeriveBNTensorDescriptor", "Describes batch normalisation's parameters.")
layer("cudnnBatchNormalizationForwardInference", "Normalises with given statistics.")
for name, doc in (
    ("cudnnBatchNormalizationForwardTraining", "Normalises with the batch's statistics."),
    ("cudnnBatchNormalizationForwardTrainingEx", "Normalises, adds and applies an activation."),
):
    CUDNN.native(name, doc, ROUNDING, backends=(BUILT_IN,))
layer("cudnnBatchNormalizationBackward", "Computes batch normalisation's gradients.")
layer("cudnnBatchNormalizationBackwardEx", "Computes the gradients of the fused form.")
for size in ("ForwardTrainingExWorkspace", "BackwardExWorkspace", "TrainingExReserveSpace"):
    CUDNN.native(f"cudnnGetBatchNormalization{size}Size", "Gives 0: no such memory is needed.")
