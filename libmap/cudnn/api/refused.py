"""What libcudnn refuses."""

from libmap.cudnn.api.library import CUDNN

CUDNN.unsupported(
    "cudnnBackendCreateDescriptor",
    "cudnnBackendDestroyDescriptor",
    "cudnnBackendExecute",
    "cudnnBackendFinalize",
    "cudnnBackendGetAttribute",
    "cudnnBackendInitialize",
    "cudnnBackendPopulateCudaGraph",
    "cudnnBackendSetAttribute",
    "cudnnBackendUpdateCudaGraph",
    "cudnnGetExecutionPlanWorkspaceSize",
    why="the graph API is not mapped; use the calls that take descriptors",
)

CUDNN.unsupported(
    "cudnnCreateFusedOpsConstParamPack",
    "cudnnCreateFusedOpsPlan",
    "cudnnCreateFusedOpsVariantParamPack",
    "cudnnDestroyFusedOpsConstParamPack",
    "cudnnDestroyFusedOpsPlan",
    "cudnnDestroyFusedOpsVariantParamPack",
    "cudnnFusedOpsExecute",
    "cudnnGetFusedOpsConstParamPackAttribute",
    "cudnnGetFusedOpsVariantParamPackAttribute",
    "cudnnMakeFusedOpsPlan",
    "cudnnSetFusedOpsConstParamPackAttribute",
    "cudnnSetFusedOpsVariantParamPackAttribute",
    why="fused-operation plans are not mapped; make the separate calls",
)

CUDNN.unsupported(
    "cudnnCreateAttnDescriptor",
    "cudnnCreateSeqDataDescriptor",
    "cudnnDestroyAttnDescriptor",
    "cudnnDestroySeqDataDescriptor",
    "cudnnGetAttnDescriptor",
    "cudnnGetMultiHeadAttnBuffers",
    "cudnnGetMultiHeadAttnWeights",
    "cudnnGetSeqDataDescriptor",
    "cudnnMultiHeadAttnBackwardData",
    "cudnnMultiHeadAttnBackwardWeights",
    "cudnnMultiHeadAttnForward",
    "cudnnSetAttnDescriptor",
    "cudnnSetSeqDataDescriptor",
    why="multi-head attention is not mapped",
)

CUDNN.unsupported(
    "cudnnDivisiveNormalizationBackward",
    "cudnnDivisiveNormalizationForward",
    why="divisive normalisation is not mapped",
)

CUDNN.unsupported("cudnnIm2Col", why="it is not mapped; call cudnnConvolutionForward")

CUDNN.unsupported(
    "cudnnGetFoldedConvBackwardDataDescriptors",
    why="folding is not mapped; call cudnnConvolutionBackwardData",
)

CUDNN.unsupported("cudnnReorderFilterAndBias", why="INT8x32 convolutions are not mapped")
