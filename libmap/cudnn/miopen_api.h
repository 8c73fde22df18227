/* What kermes binds of MIOpen. Tests compare it with AMD's header. */
#ifndef KERMES_MIOPEN_API_H
#define KERMES_MIOPEN_API_H

#include <stddef.h>
#include <stdint.h>

#ifndef __cplusplus
#define bool _Bool
#endif

typedef struct ihipStream_t* miopenAcceleratorQueue_t;
typedef struct miopenHandle* miopenHandle_t;
typedef struct miopenTensorDescriptor* miopenTensorDescriptor_t;
typedef struct miopenConvolutionDescriptor* miopenConvolutionDescriptor_t;
typedef struct miopenPoolingDescriptor* miopenPoolingDescriptor_t;
typedef struct miopenActivationDescriptor* miopenActivationDescriptor_t;

typedef enum {
  miopenStatusSuccess = 0,
} miopenStatus_t;

typedef enum {
  miopenHalf = 0,
  miopenFloat = 1,
  miopenBFloat16 = 5,
} miopenDataType_t;

typedef enum {
  miopenTensorNCHW = 0,
  miopenTensorNHWC = 1,
  miopenTensorNCDHW = 7,
  miopenTensorNDHWC = 8,
} miopenTensorLayout_t;

typedef enum {
  miopenTensorOpAdd = 0,
  miopenTensorOpMul = 1,
  miopenTensorOpMin = 2,
  miopenTensorOpMax = 3,
} miopenTensorOp_t;

typedef enum {
  miopenConvolution = 0,
} miopenConvolutionMode_t;

typedef enum {
  MIOPEN_CONVOLUTION_ATTRIB_DETERMINISTIC = 1,
} miopenConvolutionAttrib_t;

typedef enum {
  miopenConvolutionAlgoGEMM = 0,
  miopenConvolutionAlgoImplicitGEMM = 5,
} miopenConvAlgorithm_t;

typedef enum {
  miopenPoolingMax = 0,
  miopenPoolingAverage = 1,
  miopenPoolingAverageInclusive = 2,
} miopenPoolingMode_t;

typedef enum {
  miopenActivationLOGISTIC = 1,
  miopenActivationTANH = 2,
  miopenActivationRELU = 3,
  miopenActivationCLIPPEDRELU = 7,
  miopenActivationELU = 9,
} miopenActivationMode_t;

typedef enum {
  MIOPEN_SOFTMAX_FAST = 0,
  MIOPEN_SOFTMAX_ACCURATE = 1,
  MIOPEN_SOFTMAX_LOG = 2,
} miopenSoftmaxAlgorithm_t;

typedef enum {
  MIOPEN_SOFTMAX_MODE_INSTANCE = 0,
  MIOPEN_SOFTMAX_MODE_CHANNEL = 1,
} miopenSoftmaxMode_t;

typedef enum {
  miopenBNPerActivation = 0,
  miopenBNSpatial = 1,
} miopenBatchNormMode_t;

typedef struct {
  float time;
  size_t workspace_size;
  uint64_t solution_id;
  miopenConvAlgorithm_t algorithm;
} miopenConvSolution_t;

typedef struct {
  int fwd_algo; /* a union of one enum for each pass */
  float time;
  size_t memory;
} miopenConvAlgoPerf_t;

/* The handle */

miopenStatus_t miopenCreateWithStream(miopenHandle_t* handle, miopenAcceleratorQueue_t stream);
miopenStatus_t miopenDestroy(miopenHandle_t handle);
miopenStatus_t miopenSetStream(miopenHandle_t handle, miopenAcceleratorQueue_t streamID);

/* Tensors */

miopenStatus_t miopenCreateTensorDescriptor(miopenTensorDescriptor_t* tensorDesc);
miopenStatus_t miopenDestroyTensorDescriptor(miopenTensorDescriptor_t tensorDesc);
miopenStatus_t miopenSetTensorDescriptor(miopenTensorDescriptor_t tensorDesc,
                                         miopenDataType_t dataType, int nbDims, const int* dimsA,
                                         const int* stridesA);
miopenStatus_t miopenSetNdTensorDescriptorWithLayout(miopenTensorDescriptor_t tensorDesc,
                                                     miopenDataType_t dataType,
                                                     miopenTensorLayout_t tensorLayout,
                                                     const int* lens, int num_lens);
miopenStatus_t miopenSetTensor(miopenHandle_t handle, miopenTensorDescriptor_t yDesc, void* y,
                               const void* alpha);
miopenStatus_t miopenScaleTensor(miopenHandle_t handle, miopenTensorDescriptor_t yDesc, void* y,
                                 const void* alpha);
miopenStatus_t miopenOpTensor(miopenHandle_t handle, miopenTensorOp_t tensorOp, const void* alpha1,
                              miopenTensorDescriptor_t aDesc, const void* A, const void* alpha2,
                              miopenTensorDescriptor_t bDesc, const void* B, const void* beta,
                              miopenTensorDescriptor_t cDesc, void* C);

/* Convolution */

miopenStatus_t miopenCreateConvolutionDescriptor(miopenConvolutionDescriptor_t* convDesc);
miopenStatus_t miopenDestroyConvolutionDescriptor(miopenConvolutionDescriptor_t convDesc);
miopenStatus_t miopenInitConvolutionNdDescriptor(miopenConvolutionDescriptor_t convDesc,
                                                 int spatialDim, const int* padA,
                                                 const int* strideA, const int* dilationA,
                                                 miopenConvolutionMode_t c_mode);
miopenStatus_t miopenSetConvolutionGroupCount(miopenConvolutionDescriptor_t convDesc,
                                              int groupCount);
miopenStatus_t miopenSetConvolutionAttribute(miopenConvolutionDescriptor_t convDesc,
                                             miopenConvolutionAttrib_t attr, int value);
miopenStatus_t miopenConvolutionBackwardBias(miopenHandle_t handle, const void* alpha,
                                             miopenTensorDescriptor_t dyDesc, const void* dy,
                                             const void* beta, miopenTensorDescriptor_t dbDesc,
                                             void* db);
miopenStatus_t miopenConvolutionForwardGetWorkSpaceSize(
    miopenHandle_t handle, miopenTensorDescriptor_t wDesc, miopenTensorDescriptor_t xDesc,
    miopenConvolutionDescriptor_t convDesc, miopenTensorDescriptor_t yDesc, size_t* workSpaceSize);
miopenStatus_t miopenFindConvolutionForwardAlgorithm(
    miopenHandle_t handle, miopenTensorDescriptor_t xDesc, const void* x,
    miopenTensorDescriptor_t wDesc, const void* w, miopenConvolutionDescriptor_t convDesc,
    miopenTensorDescriptor_t yDesc, void* y, int requestAlgoCount, int* returnedAlgoCount,
    miopenConvAlgoPerf_t* perfResults, void* workSpace, size_t workSpaceSize,
    bool exhaustiveSearch);
miopenStatus_t miopenConvolutionForwardGetSolution(
    miopenHandle_t handle, miopenTensorDescriptor_t wDesc, miopenTensorDescriptor_t xDesc,
    miopenConvolutionDescriptor_t convDesc, miopenTensorDescriptor_t yDesc, size_t maxSolutionCount,
    size_t* solutionCount, miopenConvSolution_t* solutions);
miopenStatus_t miopenConvolutionForwardImmediate(miopenHandle_t handle,
                                                 miopenTensorDescriptor_t wDesc, const void* w,
                                                 miopenTensorDescriptor_t xDesc, const void* x,
                                                 miopenConvolutionDescriptor_t convDesc,
                                                 miopenTensorDescriptor_t yDesc, void* y,
                                                 void* workSpace, size_t workSpaceSize,
                                                 uint64_t solution_id);
miopenStatus_t miopenConvolutionBackwardDataGetWorkSpaceSize(
    miopenHandle_t handle, miopenTensorDescriptor_t dyDesc, miopenTensorDescriptor_t wDesc,
    miopenConvolutionDescriptor_t convDesc, miopenTensorDescriptor_t dxDesc, size_t* workSpaceSize);
miopenStatus_t miopenFindConvolutionBackwardDataAlgorithm(
    miopenHandle_t handle, miopenTensorDescriptor_t dyDesc, const void* dy,
    miopenTensorDescriptor_t wDesc, const void* w, miopenConvolutionDescriptor_t convDesc,
    miopenTensorDescriptor_t dxDesc, void* dx, int requestAlgoCount, int* returnedAlgoCount,
    miopenConvAlgoPerf_t* perfResults, void* workSpace, size_t workSpaceSize,
    bool exhaustiveSearch);
miopenStatus_t miopenConvolutionBackwardDataGetSolution(
    miopenHandle_t handle, miopenTensorDescriptor_t dyDesc, miopenTensorDescriptor_t wDesc,
    miopenConvolutionDescriptor_t convDesc, miopenTensorDescriptor_t dxDesc,
    size_t maxSolutionCount, size_t* solutionCount, miopenConvSolution_t* solutions);
miopenStatus_t miopenConvolutionBackwardDataImmediate(
    miopenHandle_t handle, miopenTensorDescriptor_t dyDesc, const void* dy,
    miopenTensorDescriptor_t wDesc, const void* w, miopenConvolutionDescriptor_t convDesc,
    miopenTensorDescriptor_t dxDesc, void* dx, void* workSpace, size_t workSpaceSize,
    uint64_t solution_id);
miopenStatus_t miopenConvolutionBackwardWeightsGetWorkSpaceSize(
    miopenHandle_t handle, miopenTensorDescriptor_t dyDesc, miopenTensorDescriptor_t xDesc,
    miopenConvolutionDescriptor_t convDesc, miopenTensorDescriptor_t dwDesc, size_t* workSpaceSize);
miopenStatus_t miopenFindConvolutionBackwardWeightsAlgorithm(
    miopenHandle_t handle, miopenTensorDescriptor_t dyDesc, const void* dy,
    miopenTensorDescriptor_t xDesc, const void* x, miopenConvolutionDescriptor_t convDesc,
    miopenTensorDescriptor_t dwDesc, void* dw, int requestAlgoCount, int* returnedAlgoCount,
    miopenConvAlgoPerf_t* perfResults, void* workSpace, size_t workSpaceSize,
    bool exhaustiveSearch);
miopenStatus_t miopenConvolutionBackwardWeightsGetSolution(
    miopenHandle_t handle, miopenTensorDescriptor_t dyDesc, miopenTensorDescriptor_t xDesc,
    miopenConvolutionDescriptor_t convDesc, miopenTensorDescriptor_t dwDesc,
    size_t maxSolutionCount, size_t* solutionCount, miopenConvSolution_t* solutions);
miopenStatus_t miopenConvolutionBackwardWeightsImmediate(
    miopenHandle_t handle, miopenTensorDescriptor_t dyDesc, const void* dy,
    miopenTensorDescriptor_t xDesc, const void* x, miopenConvolutionDescriptor_t convDesc,
    miopenTensorDescriptor_t dwDesc, void* dw, void* workSpace, size_t workSpaceSize,
    uint64_t solution_id);

/* Activation and softmax */

miopenStatus_t miopenCreateActivationDescriptor(miopenActivationDescriptor_t* activDesc);
miopenStatus_t miopenDestroyActivationDescriptor(miopenActivationDescriptor_t activDesc);
miopenStatus_t miopenSetActivationDescriptor(miopenActivationDescriptor_t activDesc,
                                             miopenActivationMode_t mode, double activAlpha,
                                             double activBeta, double activGamma);
miopenStatus_t miopenActivationForward(miopenHandle_t handle,
                                       miopenActivationDescriptor_t activDesc, const void* alpha,
                                       miopenTensorDescriptor_t xDesc, const void* x,
                                       const void* beta, miopenTensorDescriptor_t yDesc, void* y);
miopenStatus_t miopenActivationBackward(miopenHandle_t handle,
                                        miopenActivationDescriptor_t activDesc, const void* alpha,
                                        miopenTensorDescriptor_t yDesc, const void* y,
                                        miopenTensorDescriptor_t dyDesc, const void* dy,
                                        miopenTensorDescriptor_t xDesc, const void* x,
                                        const void* beta, miopenTensorDescriptor_t dxDesc,
                                        void* dx);
miopenStatus_t miopenSoftmaxForward_V2(miopenHandle_t handle, const void* alpha,
                                       miopenTensorDescriptor_t xDesc, const void* x,
                                       const void* beta, miopenTensorDescriptor_t yDesc, void* y,
                                       miopenSoftmaxAlgorithm_t algorithm,
                                       miopenSoftmaxMode_t mode);
miopenStatus_t miopenSoftmaxBackward_V2(miopenHandle_t handle, const void* alpha,
                                        miopenTensorDescriptor_t yDesc, const void* y,
                                        miopenTensorDescriptor_t dyDesc, const void* dy,
                                        const void* beta, miopenTensorDescriptor_t dxDesc, void* dx,
                                        miopenSoftmaxAlgorithm_t algorithm,
                                        miopenSoftmaxMode_t mode);

/* Pooling */

miopenStatus_t miopenCreatePoolingDescriptor(miopenPoolingDescriptor_t* poolDesc);
miopenStatus_t miopenDestroyPoolingDescriptor(miopenPoolingDescriptor_t poolDesc);
miopenStatus_t miopenSetNdPoolingDescriptor(miopenPoolingDescriptor_t poolDesc,
                                            miopenPoolingMode_t mode, int nbDims,
                                            const int* windowDimA, const int* padA,
                                            const int* stridesA);
miopenStatus_t miopenPoolingForward(miopenHandle_t handle, miopenPoolingDescriptor_t poolDesc,
                                    const void* alpha, miopenTensorDescriptor_t xDesc,
                                    const void* x, const void* beta, miopenTensorDescriptor_t yDesc,
                                    void* y, bool do_backward, void* workSpace,
                                    size_t workSpaceSize);
miopenStatus_t miopenPoolingBackward(miopenHandle_t handle, miopenPoolingDescriptor_t poolDesc,
                                     const void* alpha, miopenTensorDescriptor_t yDesc,
                                     const void* y, miopenTensorDescriptor_t dyDesc, const void* dy,
                                     miopenTensorDescriptor_t xDesc, const void* x,
                                     const void* beta, miopenTensorDescriptor_t dxDesc, void* dx,
                                     void* workSpace);

/* Batch normalisation */

miopenStatus_t miopenBatchNormalizationForwardInference(
    miopenHandle_t handle, miopenBatchNormMode_t bn_mode, void* alpha, void* beta,
    miopenTensorDescriptor_t xDesc, const void* x, miopenTensorDescriptor_t yDesc, void* y,
    miopenTensorDescriptor_t bnScaleBiasMeanVarDesc, void* bnScale, void* bnBias,
    void* estimatedMean, void* estimatedVariance, double epsilon);
miopenStatus_t miopenBatchNormalizationBackward(
    miopenHandle_t handle, miopenBatchNormMode_t bn_mode, const void* alphaDataDiff,
    const void* betaDataDiff, const void* alphaParamDiff, const void* betaParamDiff,
    miopenTensorDescriptor_t xDesc, const void* x, miopenTensorDescriptor_t dyDesc, const void* dy,
    miopenTensorDescriptor_t dxDesc, void* dx, miopenTensorDescriptor_t bnScaleBiasDiffDesc,
    const void* bnScale, void* resultBnScaleDiff, void* resultBnBiasDiff, double epsilon,
    const void* savedMean, const void* savedInvVariance);

/* Reductions and local response normalisation */

typedef struct miopenReduceTensorDescriptor* miopenReduceTensorDescriptor_t;
typedef struct miopenLRNDescriptor* miopenLRNDescriptor_t;

typedef enum {
  MIOPEN_REDUCE_TENSOR_ADD = 0,
  MIOPEN_REDUCE_TENSOR_MUL = 1,
  MIOPEN_REDUCE_TENSOR_AVG = 5,
  MIOPEN_REDUCE_TENSOR_NORM1 = 6,
  MIOPEN_REDUCE_TENSOR_NORM2 = 7,
} miopenReduceTensorOp_t;
typedef enum { MIOPEN_NOT_PROPAGATE_NAN = 0 } miopenNanPropagation_t;
typedef enum { MIOPEN_REDUCE_TENSOR_NO_INDICES = 0 } miopenReduceTensorIndices_t;
typedef enum { MIOPEN_32BIT_INDICES = 0 } miopenIndicesType_t;
typedef enum { miopenLRNCrossChannel = 1 } miopenLRNMode_t;

miopenStatus_t miopenCreateReduceTensorDescriptor(miopenReduceTensorDescriptor_t* reduction);
miopenStatus_t miopenDestroyReduceTensorDescriptor(miopenReduceTensorDescriptor_t reduction);
miopenStatus_t miopenSetReduceTensorDescriptor(miopenReduceTensorDescriptor_t reduction,
                                               miopenReduceTensorOp_t op, miopenDataType_t compType,
                                               miopenNanPropagation_t nan,
                                               miopenReduceTensorIndices_t indices,
                                               miopenIndicesType_t indicesType);
miopenStatus_t miopenGetReductionWorkspaceSize(miopenHandle_t handle,
                                               miopenReduceTensorDescriptor_t reduction,
                                               miopenTensorDescriptor_t aDesc,
                                               miopenTensorDescriptor_t cDesc, size_t* size);
miopenStatus_t miopenReduceTensor(miopenHandle_t handle, miopenReduceTensorDescriptor_t reduction,
                                  void* indices, size_t indicesSize, void* work, size_t workSize,
                                  const void* alpha, miopenTensorDescriptor_t aDesc, const void* A,
                                  const void* beta, miopenTensorDescriptor_t cDesc, void* C);
miopenStatus_t miopenCreateLRNDescriptor(miopenLRNDescriptor_t* lrn);
miopenStatus_t miopenDestroyLRNDescriptor(miopenLRNDescriptor_t lrn);
miopenStatus_t miopenSetLRNDescriptor(miopenLRNDescriptor_t lrn, miopenLRNMode_t mode,
                                      unsigned int window, double alpha, double beta, double k);
miopenStatus_t miopenLRNForward(miopenHandle_t handle, miopenLRNDescriptor_t lrn, const void* alpha,
                                miopenTensorDescriptor_t xDesc, const void* x, const void* beta,
                                miopenTensorDescriptor_t yDesc, void* y, bool do_backward,
                                void* work);

/* Recurrent networks */

typedef struct miopenRNNDescriptor* miopenRNNDescriptor_t;

typedef enum {
  miopenRNNRELU = 0,
  miopenRNNTANH = 1,
  miopenLSTM = 2,
  miopenGRU = 3
} miopenRNNMode_t;
typedef enum { miopenRNNlinear = 0 } miopenRNNInputMode_t;
typedef enum { miopenRNNdefault = 0 } miopenRNNAlgo_t;
typedef enum { miopenRNNunidirection = 0, miopenRNNbidirection = 1 } miopenRNNDirectionMode_t;
typedef enum { miopenRNNNoBias = 0, miopenRNNwithBias = 1 } miopenRNNBiasMode_t;

miopenStatus_t miopenCreateRNNDescriptor(miopenRNNDescriptor_t* rnn);
miopenStatus_t miopenDestroyRNNDescriptor(miopenRNNDescriptor_t rnn);
miopenStatus_t miopenSetRNNDescriptor(miopenRNNDescriptor_t rnn, int hidden, int layers,
                                      miopenRNNInputMode_t input,
                                      miopenRNNDirectionMode_t direction, miopenRNNMode_t cell,
                                      miopenRNNBiasMode_t bias, miopenRNNAlgo_t algo,
                                      miopenDataType_t type);
miopenStatus_t miopenGetRNNParamsSize(miopenHandle_t handle, miopenRNNDescriptor_t rnn,
                                      miopenTensorDescriptor_t xDesc, size_t* size,
                                      miopenDataType_t type);
miopenStatus_t miopenGetRNNWorkspaceSize(miopenHandle_t handle, miopenRNNDescriptor_t rnn,
                                         int steps, const miopenTensorDescriptor_t* xDesc,
                                         size_t* size);
miopenStatus_t miopenGetRNNTrainingReserveSize(miopenHandle_t handle, miopenRNNDescriptor_t rnn,
                                               int steps, const miopenTensorDescriptor_t* xDesc,
                                               size_t* size);
miopenStatus_t miopenGetRNNLayerParamOffset(miopenRNNDescriptor_t rnn, int layer,
                                            miopenTensorDescriptor_t xDesc, int id,
                                            miopenTensorDescriptor_t paramDesc, size_t* offset);
miopenStatus_t miopenGetRNNLayerBiasOffset(miopenRNNDescriptor_t rnn, int layer,
                                           miopenTensorDescriptor_t xDesc, int id,
                                           miopenTensorDescriptor_t biasDesc, size_t* offset);
miopenStatus_t miopenRNNForwardInference(
    miopenHandle_t handle, miopenRNNDescriptor_t rnn, int steps,
    const miopenTensorDescriptor_t* xDesc, const void* x, miopenTensorDescriptor_t hxDesc,
    const void* hx, miopenTensorDescriptor_t cxDesc, const void* cx, miopenTensorDescriptor_t wDesc,
    const void* w, const miopenTensorDescriptor_t* yDesc, void* y, miopenTensorDescriptor_t hyDesc,
    void* hy, miopenTensorDescriptor_t cyDesc, void* cy, void* work, size_t workSize);
miopenStatus_t miopenRNNForwardTraining(miopenHandle_t handle, miopenRNNDescriptor_t rnn, int steps,
                                        const miopenTensorDescriptor_t* xDesc, const void* x,
                                        miopenTensorDescriptor_t hxDesc, const void* hx,
                                        miopenTensorDescriptor_t cxDesc, const void* cx,
                                        miopenTensorDescriptor_t wDesc, const void* w,
                                        const miopenTensorDescriptor_t* yDesc, void* y,
                                        miopenTensorDescriptor_t hyDesc, void* hy,
                                        miopenTensorDescriptor_t cyDesc, void* cy, void* work,
                                        size_t workSize, void* reserve, size_t reserveSize);
miopenStatus_t miopenRNNBackwardData(
    miopenHandle_t handle, miopenRNNDescriptor_t rnn, int steps,
    const miopenTensorDescriptor_t* yDesc, const void* y, const miopenTensorDescriptor_t* dyDesc,
    const void* dy, miopenTensorDescriptor_t dhyDesc, const void* dhy,
    miopenTensorDescriptor_t dcyDesc, const void* dcy, miopenTensorDescriptor_t wDesc,
    const void* w, miopenTensorDescriptor_t hxDesc, const void* hx, miopenTensorDescriptor_t cxDesc,
    const void* cx, const miopenTensorDescriptor_t* dxDesc, void* dx,
    miopenTensorDescriptor_t dhxDesc, void* dhx, miopenTensorDescriptor_t dcxDesc, void* dcx,
    void* work, size_t workSize, void* reserve, size_t reserveSize);
miopenStatus_t miopenRNNBackwardWeights(miopenHandle_t handle, miopenRNNDescriptor_t rnn, int steps,
                                        const miopenTensorDescriptor_t* xDesc, const void* x,
                                        miopenTensorDescriptor_t hxDesc, const void* hx,
                                        const miopenTensorDescriptor_t* yDesc, const void* y,
                                        miopenTensorDescriptor_t dwDesc, void* dw, void* work,
                                        size_t workSize, const void* reserve, size_t reserveSize);

#endif
