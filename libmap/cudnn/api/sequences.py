"""Recurrent networks and the CTC loss."""

from kermes.status import Differs, Ignored
from libmap.cudnn.api.library import CUDNN, EITHER, descriptor
from libmap.declarations import BUILT_IN

CUDNN.enum_map(
    "cudnnRNNMode_t",
    to="miopenRNNMode_t",
    values={
        "CUDNN_RNN_RELU": "miopenRNNRELU",
        "CUDNN_RNN_TANH": "miopenRNNTANH",
        "CUDNN_LSTM": "miopenLSTM",
        "CUDNN_GRU": "miopenGRU",
    },
)
CUDNN.enum_map(
    "cudnnDirectionMode_t",
    to="miopenRNNDirectionMode_t",
    values={
        "CUDNN_UNIDIRECTIONAL": "miopenRNNunidirection",
        "CUDNN_BIDIRECTIONAL": "miopenRNNbidirection",
    },
)

descriptor("RNN", "a recurrent network")
CUDNN.native("cudnnSetRNNDescriptor_v8", "Describes a recurrent network.")
CUDNN.native("cudnnGetRNNDescriptor_v8", "Reads the description of a recurrent network.")
for version in ("_v8", "_v9"):
    CUDNN.native(f"cudnnRNNSetClip{version}", "Sets the limits of an LSTM's cell states.")
    CUDNN.native(f"cudnnRNNGetClip{version}", "Reads the limits of an LSTM's cell states.")
CUDNN.native(
    "cudnnBuildRNNDynamic",
    "Prepares a network for a batch size.",
    Ignored("every algorithm runs the same kernels, which take any batch size"),
)

descriptor("RNNData", "a batch of sequences")
CUDNN.native("cudnnSetRNNDataDescriptor", "Describes a batch of sequences.")
CUDNN.native("cudnnGetRNNDataDescriptor", "Reads the description of a batch of sequences.")

CUDNN.native("cudnnGetRNNWeightSpaceSize", "The bytes of a network's weights.")
CUDNN.native("cudnnGetRNNWeightParams", "Finds one matrix and one bias among the weights.")
CUDNN.native("cudnnGetRNNTempSpaceSizes", "The bytes of a network's workspace and reserve space.")
for name, doc in {
    "Forward": "Runs a network over a batch of sequences.",
    "BackwardData_v8": "The gradients of a network's input and initial states.",
    "BackwardWeights_v8": "The gradient of a network's weights.",
}.items():
    widened = Differs("16-bit networks keep their states and sums in float")
    CUDNN.native(f"cudnnRNN{name}", doc, widened, backends=EITHER)

descriptor("CTCLoss", "the CTC loss")
for version in ("", "Ex", "_v8", "_v9"):
    CUDNN.native(f"cudnnSetCTCLossDescriptor{version}", "Describes the CTC loss.")
    CUDNN.native(f"cudnnGetCTCLossDescriptor{version}", "Reads the description of the CTC loss.")
for version, place in {"": "host", "_v8": "device"}.items():
    CUDNN.native(f"cudnnGetCTCLossWorkspaceSize{version}", "The bytes of the CTC loss's workspace.")
    doc = f"The CTC loss and its gradient, for labels on the {place}."
    CUDNN.native(
        f"cudnnCTCLoss{version}",
        doc,
        Differs("gives gradients only with CUDNN_LOSS_NORMALIZATION_SOFTMAX"),
        backends=(BUILT_IN,),
    )
