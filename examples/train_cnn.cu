// Trains a small convolutional network with cuDNN and cuBLAS to tell which way noisy stripes run.
//   kermes run train_cnn.cu -lcudnn -lcublas
#include <cublas_v2.h>
#include <cudnn.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <vector>

// Success is 0 in the runtime and in both libraries.
#define CHECK(call)                                              \
  if (int status = (call)) {                                     \
    printf("line %d: status %d: %s\n", __LINE__, status, #call); \
    exit(1);                                                     \
  }

const int kBatch = 16, kSide = 8, kPeriod = 3, kClasses = 4, kSteps = 24;
const float kRate = 0.2f, kOne = 1, kZero = 0;
const double kEpsilon = 1e-5;

cudnnHandle_t dnn;
cublasHandle_t blas;
std::minstd_rand generator;

float noise() { return (int(generator() % 2001) - 1000) / 1000.0f; }

// An array of floats on the device, and the gradient of the loss with respect to it.
struct Tensor {
  Tensor(int n, int c, int h, int w) : count(n * c * h * w) {
    CHECK(cudnnCreateTensorDescriptor(&shape));
    CHECK(cudnnSetTensor4dDescriptor(shape, CUDNN_TENSOR_NCHW, CUDNN_DATA_FLOAT, n, c, h, w));
    CHECK(cudaMalloc(&values, count * sizeof(float)));
    CHECK(cudaMalloc(&gradient, count * sizeof(float)));
  }

  int count;
  cudnnTensorDescriptor_t shape;
  float *values, *gradient;
};

void upload(float* device, const std::vector<float>& host) {
  CHECK(cudaMemcpy(device, host.data(), host.size() * sizeof(float), cudaMemcpyHostToDevice));
}

struct Parameter : Tensor {
  Parameter(int n, int c, int h, int w, float mean, float spread) : Tensor(n, c, h, w) {
    std::vector<float> initial(count);
    for (float& value : initial) value = mean + spread * noise();
    upload(values, initial);
  }

  void descend() {
    const float step = -kRate;
    CHECK(cublasSaxpy(blas, count, &step, gradient, 1, values, 1));
  }
};

// A layer of 3 by 3 filters from x to y.
struct Convolution {
  Convolution(Tensor& x, Tensor& y, int inputs, int outputs, int padding)
      : x(x), y(y), weights(outputs, inputs, 3, 3, 0, 0.3f) {
    CHECK(cudnnCreateFilterDescriptor(&filter));
    CHECK(cudnnSetFilter4dDescriptor(filter, CUDNN_DATA_FLOAT, CUDNN_TENSOR_NCHW, outputs, inputs,
                                     3, 3));
    CHECK(cudnnCreateConvolutionDescriptor(&sliding));
    CHECK(cudnnSetConvolution2dDescriptor(sliding, padding, padding, 1, 1, 1, 1,
                                          CUDNN_CROSS_CORRELATION, CUDNN_DATA_FLOAT));
    int found;
    CHECK(cudnnGetConvolutionForwardAlgorithm_v7(dnn, x.shape, filter, sliding, y.shape, 1, &found,
                                                 &for_y));
    CHECK(cudnnGetConvolutionBackwardDataAlgorithm_v7(dnn, filter, y.shape, sliding, x.shape, 1,
                                                      &found, &for_x));
    CHECK(cudnnGetConvolutionBackwardFilterAlgorithm_v7(dnn, x.shape, y.shape, sliding, filter, 1,
                                                        &found, &for_weights));
    bytes = std::max({for_y.memory, for_x.memory, for_weights.memory});
    CHECK(cudaMalloc(&workspace, bytes));
  }

  void forward() {
    CHECK(cudnnConvolutionForward(dnn, &kOne, x.shape, x.values, filter, weights.values, sliding,
                                  for_y.algo, workspace, bytes, &kZero, y.shape, y.values));
  }

  void backward() {
    CHECK(cudnnConvolutionBackwardData(dnn, &kOne, filter, weights.values, y.shape, y.gradient,
                                       sliding, for_x.algo, workspace, bytes, &kZero, x.shape,
                                       x.gradient));
    CHECK(cudnnConvolutionBackwardFilter(dnn, &kOne, x.shape, x.values, y.shape, y.gradient,
                                         sliding, for_weights.algo, workspace, bytes, &kZero,
                                         filter, weights.gradient));
  }

  Tensor &x, &y;
  Parameter weights;
  cudnnFilterDescriptor_t filter;
  cudnnConvolutionDescriptor_t sliding;
  cudnnConvolutionFwdAlgoPerf_t for_y;
  cudnnConvolutionBwdDataAlgoPerf_t for_x;
  cudnnConvolutionBwdFilterAlgoPerf_t for_weights;
  void* workspace;
  size_t bytes;
};

struct Activation {
  Activation(Tensor& x, Tensor& y, cudnnActivationMode_t mode) : x(x), y(y) {
    CHECK(cudnnCreateActivationDescriptor(&function));
    CHECK(cudnnSetActivationDescriptor(function, mode, CUDNN_NOT_PROPAGATE_NAN, 0));
  }

  void forward() {
    CHECK(
        cudnnActivationForward(dnn, function, &kOne, x.shape, x.values, &kZero, y.shape, y.values));
  }

  void backward() {
    CHECK(cudnnActivationBackward(dnn, function, &kOne, y.shape, y.values, y.shape, y.gradient,
                                  x.shape, x.values, &kZero, x.shape, x.gradient));
  }

  Tensor &x, &y;
  cudnnActivationDescriptor_t function;
};

// Convolution, batch norm, ReLU, max pooling, convolution, bias, tanh, a dense layer and softmax.
struct Network {
  Network() {
    CHECK(cudnnCreatePoolingDescriptor(&pooling));
    CHECK(cudnnSetPooling2dDescriptor(pooling, CUDNN_POOLING_MAX, CUDNN_NOT_PROPAGATE_NAN, 2, 2, 0,
                                      0, 2, 2));
  }

  void forward() {
    first.forward();
    CHECK(cudnnBatchNormalizationForwardTraining(
        dnn, CUDNN_BATCHNORM_SPATIAL, &kOne, &kZero, edges.shape, edges.values, normalized.shape,
        normalized.values, scale.shape, scale.values, shift.values, 1, nullptr, nullptr, kEpsilon,
        mean.values, inverse_deviation.values));
    relu.forward();
    CHECK(cudnnPoolingForward(dnn, pooling, &kOne, rectified.shape, rectified.values, &kZero,
                              pooled.shape, pooled.values));
    second.forward();
    CHECK(
        cudnnAddTensor(dnn, &kOne, bias.shape, bias.values, &kOne, strokes.shape, strokes.values));
    tanh.forward();
    // To cuBLAS, whose matrices are column-major, each sample is a column.
    CHECK(cublasSgemm(blas, CUBLAS_OP_T, CUBLAS_OP_N, kClasses, kBatch, kFeatures, &kOne,
                      dense.values, kFeatures, features.values, kFeatures, &kZero, scores.values,
                      kClasses));
    CHECK(cudnnSoftmaxForward(dnn, CUDNN_SOFTMAX_LOG, CUDNN_SOFTMAX_MODE_CHANNEL, &kOne,
                              scores.shape, scores.values, &kZero, log_probs.shape,
                              log_probs.values));
  }

  void backward() {
    CHECK(cudnnSoftmaxBackward(dnn, CUDNN_SOFTMAX_LOG, CUDNN_SOFTMAX_MODE_CHANNEL, &kOne,
                               log_probs.shape, log_probs.values, log_probs.shape,
                               log_probs.gradient, &kZero, scores.shape, scores.gradient));
    CHECK(cublasSgemm(blas, CUBLAS_OP_N, CUBLAS_OP_T, kFeatures, kClasses, kBatch, &kOne,
                      features.values, kFeatures, scores.gradient, kClasses, &kZero, dense.gradient,
                      kFeatures));
    CHECK(cublasSgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, kFeatures, kBatch, kClasses, &kOne,
                      dense.values, kFeatures, scores.gradient, kClasses, &kZero, features.gradient,
                      kFeatures));
    tanh.backward();
    CHECK(cudnnConvolutionBackwardBias(dnn, &kOne, strokes.shape, strokes.gradient, &kZero,
                                       bias.shape, bias.gradient));
    second.backward();
    CHECK(cudnnPoolingBackward(dnn, pooling, &kOne, pooled.shape, pooled.values, pooled.shape,
                               pooled.gradient, rectified.shape, rectified.values, &kZero,
                               rectified.shape, rectified.gradient));
    relu.backward();
    CHECK(cudnnBatchNormalizationBackward(dnn, CUDNN_BATCHNORM_SPATIAL, &kOne, &kZero, &kOne,
                                          &kZero, edges.shape, edges.values, normalized.shape,
                                          normalized.gradient, edges.shape, edges.gradient,
                                          scale.shape, scale.values, scale.gradient, shift.gradient,
                                          kEpsilon, mean.values, inverse_deviation.values));
    first.backward();
    for (Parameter* each : {&first.weights, &scale, &shift, &second.weights, &bias, &dense})
      each->descend();
  }

  static const int kFeatures = 6 * 2 * 2;
  Tensor images{kBatch, 1, kSide, kSide};
  Tensor edges{kBatch, 4, kSide, kSide}, normalized{kBatch, 4, kSide, kSide};
  Tensor mean{1, 4, 1, 1}, inverse_deviation{1, 4, 1, 1};
  Tensor rectified{kBatch, 4, kSide, kSide}, pooled{kBatch, 4, kSide / 2, kSide / 2};
  Tensor strokes{kBatch, 6, 2, 2}, features{kBatch, 6, 2, 2};
  Tensor scores{kBatch, kClasses, 1, 1}, log_probs{kBatch, kClasses, 1, 1};

  Convolution first{images, edges, 1, 4, 1}, second{pooled, strokes, 4, 6, 0};
  Parameter scale{1, 4, 1, 1, 1, 0.1f}, shift{1, 4, 1, 1, 0, 0.1f}, bias{1, 6, 1, 1, 0, 0.1f};
  Parameter dense{kClasses, kFeatures, 1, 1, 0, 0.2f};
  Activation relu{normalized, rectified, CUDNN_ACTIVATION_RELU};
  Activation tanh{strokes, features, CUDNN_ACTIVATION_TANH};
  cudnnPoolingDescriptor_t pooling;
};

// Draws new images with level, upright or diagonal stripes. The loss, their mean cross entropy, is
// linear in the log-probabilities, so the labels go in as its gradient.
void load_batch(Network& network) {
  std::vector<float> pixels, gradient(kBatch * kClasses);
  for (int sample = 0; sample < kBatch; sample++) {
    const int label = sample % kClasses, phase = generator() % kPeriod;
    gradient[sample * kClasses + label] = -1.0f / kBatch;
    for (int y = 0; y < kSide; y++)
      for (int x = 0; x < kSide; x++) {
        const int across[kClasses] = {y, x, x + y, x - y + kSide * kPeriod};
        pixels.push_back((across[label] % kPeriod == phase) + 0.2f * noise());
      }
  }
  upload(network.images.values, pixels);
  upload(network.log_probs.gradient, gradient);
}

int main() {
  CHECK(cudnnCreate(&dnn));
  CHECK(cublasCreate(&blas));
  Network network;
  std::vector<float> losses(kSteps);
  for (int step = 0; step < kSteps; step++) {
    load_batch(network);
    network.forward();
    const Tensor& output = network.log_probs;
    CHECK(cublasSdot(blas, output.count, output.values, 1, output.gradient, 1, &losses[step]));
    printf("step %2d: loss %.6f\n", step, losses[step]);
    network.backward();
  }
  CHECK(cudaDeviceSynchronize());
  CHECK(cublasDestroy(blas));
  CHECK(cudnnDestroy(dnn));

  const bool learned = losses.back() < losses.front() / 4;
  puts(learned ? "PASS" : "FAIL");
  return !learned;
}
