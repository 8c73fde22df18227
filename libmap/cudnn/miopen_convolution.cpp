// Convolutions on MIOpen. Arithmetic bounds their speed, so it pays to copy a tensor into a form
// that MIOpen takes, and to blend its result in afterwards.
#include "checks.h"
#include "miopen.h"
#include "miopen_session.h"

namespace kermes::dnn::miopen {
namespace {

// MIOpen has no 1-D convolution, so that gets a height of 1.
Convolution with_height(Convolution c) {
  if (c.settings.rank > 1) return c;
  auto insert = [](auto* values, int axis, auto value) {
    values[axis + 1] = values[axis];
    values[axis] = value;
  };
  c.settings.rank = 2;
  insert(c.settings.pads, 0, 0);
  insert(c.settings.strides, 0, 1);
  insert(c.settings.dilations, 0, 1);
  for (Tensor* tensor : {&c.x, &c.w, &c.y}) {
    tensor->rank = 4;
    insert(tensor->dims, 2, 1);
    insert(tensor->strides, 2, 1);
  }
  return c;
}

// A view that runs backwards along the spatial axes.
Tensor mirrored(Tensor filter) {
  for (int axis = 2; axis < filter.rank; ++axis) {
    int64_t last = (filter.dims[axis] - 1) * filter.strides[axis];
    filter.data = static_cast<char*>(filter.data) + last * size_of(filter.type);
    filter.strides[axis] = -filter.strides[axis];
  }
  return filter;
}

// A convolution as MIOpen takes it: a cross-correlation of tensors that are packed in one format.
class Problem {
 public:
  Problem(cudnnHandle_t handle, const Convolution& convolution)
      : handle_(handle), call_(handle, "convolution"), c_(with_height(convolution)) {
    if (!call_ || !cudnn::to_miopenDataType_t(c_.x.type)) return;
    if (c_.settings.mode == CUDNN_CONVOLUTION) c_.w = mirrored(c_.w);
    const Tensor& wider = c_.x.is_packed() && c_.x.is_packed(CUDNN_TENSOR_NHWC) ? c_.y : c_.x;
    if (wider.is_packed(CUDNN_TENSOR_NHWC) && !wider.is_packed()) format_ = CUDNN_TENSOR_NHWC;
    describe_settings();
    describe_tensors(c_.x.type);
    if (size_of(type_) == 2 && loses_precision()) describe_tensors(CUDNN_DATA_FLOAT);
  }

  // MIOpen's ways to do it, best first. Null if there is none.
  std::vector<miopenConvSolution_t>* solutions() {
    if (!settings_) return nullptr;
    auto [entry, is_new] = call_.session().solutions.try_emplace(call_.key());
    if (is_new) entry->second = ask_for_solutions();
    if (is_new && entry->second.empty()) call_.give_up();
    return entry->second.empty() ? nullptr : &entry->second;
  }

  // Gives `work` the memory of x, w and y in MIOpen's form, and blends the output into place.
  template <class Work>
  std::optional<cudnnStatus_t> with_packed_tensors(Blend blend, Work work) {
    Convolution staged = c_;
    std::optional<Scratch> copies[3];
    std::optional<Scratch>* copy = copies;
    for (Tensor* tensor : {&staged.x, &staged.w, &staged.y}) {
      bool is_output = tensor == &staged.output();
      bool is_usable = tensor->is_packed(format_) && tensor->type == type_;
      if (is_usable && (!is_output || blend.is_plain())) continue;
      Layout layout = packed(*tensor);
      Tensor temporary(layout, (copy++)->emplace(handle_, layout.bytes()).data());
      if (!temporary.data) return {};
      if (!is_output) DNN_TRY(builtin::add(handle_, {}, *tensor, temporary));
      *tensor = temporary;
    }
    if (!work(staged.x.data, staged.w.data, staged.y.data)) return {};
    if (staged.output().data == c_.output().data) return CUDNN_STATUS_SUCCESS;
    return builtin::add(handle_, blend, staged.output(), c_.output());
  }

  // Runs the best solution, and drops those that fail for good.
  bool run(void* x, void* w, void* y, Workspace lent) {
    while (auto* all = solutions()) {
      const miopenConvSolution_t& best = all->front();
      bool fits = lent.data && lent.bytes >= best.workspace_size;
      Scratch own(handle_, fits ? 0 : best.workspace_size);
      Workspace workspace = {fits ? lent.data : own.data(), best.workspace_size};
      if (workspace.bytes == 0) workspace.data = nullptr;
      if (workspace.bytes > 0 && !workspace.data) return false;
      if (launch(x, w, y, workspace, best.solution_id) == miopenStatusSuccess) return true;
      all->erase(all->begin());
    }
    return call_.give_up();
  }

  // MIOpen keeps what it measures, and offers its solutions in that order from then on.
  bool search(void* x, void* w, void* y) {
    // The search would try the GEMM kernels too.
    if (!call_.session().has_rocblas) return false;
    miopenHandle_t handle = call_.session().handle;
    size_t bytes = 0;
    if (c_.pass == Pass::forward) {
      api.miopenConvolutionForwardGetWorkSpaceSize(handle, w_, x_, settings_, y_, &bytes);
    } else if (c_.pass == Pass::backward_data) {
      api.miopenConvolutionBackwardDataGetWorkSpaceSize(handle, y_, w_, settings_, x_, &bytes);
    } else {
      api.miopenConvolutionBackwardWeightsGetWorkSpaceSize(handle, y_, x_, settings_, w_, &bytes);
    }
    Scratch memory(handle_, bytes);
    void* workspace = bytes ? memory.data() : nullptr;
    if (!workspace) bytes = 0;
    int count;
    miopenConvAlgoPerf_t best;
    if (c_.pass == Pass::forward) {
      api.miopenFindConvolutionForwardAlgorithm(handle, x_, x, w_, w, settings_, y_, y, 1, &count,
                                                &best, workspace, bytes, false);
    } else if (c_.pass == Pass::backward_data) {
      api.miopenFindConvolutionBackwardDataAlgorithm(handle, y_, y, w_, w, settings_, x_, x, 1,
                                                     &count, &best, workspace, bytes, false);
    } else {
      api.miopenFindConvolutionBackwardWeightsAlgorithm(handle, y_, y, x_, x, settings_, w_, w, 1,
                                                        &count, &best, workspace, bytes, false);
    }
    call_.session().solutions.erase(call_.key());
    return true;
  }

 private:
  Layout packed(const Layout& layout) const {
    return Layout::packed(type_, layout.rank, layout.dims, format_);
  }

  // Whether MIOpen's 16-bit form of this problem is less exact than cuDNN's.
  bool loses_precision() {
    if (c_.pass == Pass::forward) return false;
    // That chip's matrix instructions flush subnormal halves, which gradients often are. MIOpen's
    // way around it keeps only bfloat16's 8 bits.
    if (type_ == CUDNN_DATA_HALF && call_.session().target == "gfx90a") return true;
    // The GEMM kernels round a filter's gradient after each sample of the batch.
    auto* all = c_.pass == Pass::backward_filter ? solutions() : nullptr;
    return all && all->front().algorithm == miopenConvolutionAlgoGEMM;
  }

  void describe_tensors(cudnnDataType_t type) {
    type_ = type;
    x_ = call_.tensor(packed(c_.x), format_);
    w_ = call_.tensor(packed(c_.w), format_);
    y_ = call_.tensor(packed(c_.y), format_);
  }

  void describe_settings() {
    const cudnnConvolutionStruct& s = c_.settings;
    call_.note(c_.pass);
    call_.note(c_.deterministic);
    call_.note(s);
    auto made =
        call_.own(api.miopenCreateConvolutionDescriptor, api.miopenDestroyConvolutionDescriptor);
    // What MIOpen calls a convolution is a cross-correlation.
    bool failed = api.miopenInitConvolutionNdDescriptor(made, s.rank, s.pads, s.strides,
                                                        s.dilations, miopenConvolution) ||
                  api.miopenSetConvolutionGroupCount(made, s.groups) ||
                  api.miopenSetConvolutionAttribute(made, MIOPEN_CONVOLUTION_ATTRIB_DETERMINISTIC,
                                                    c_.deterministic);
    if (!failed) settings_ = made;
  }

  std::vector<miopenConvSolution_t> ask_for_solutions() {
    constexpr size_t kMost = 16;
    miopenConvSolution_t found[kMost];
    size_t count = 0;
    miopenHandle_t handle = call_.session().handle;
    miopenStatus_t status;
    if (c_.pass == Pass::forward) {
      status = api.miopenConvolutionForwardGetSolution(handle, w_, x_, settings_, y_, kMost, &count,
                                                       found);
    } else if (c_.pass == Pass::backward_data) {
      status = api.miopenConvolutionBackwardDataGetSolution(handle, y_, w_, settings_, x_, kMost,
                                                            &count, found);
    } else {
      status = api.miopenConvolutionBackwardWeightsGetSolution(handle, y_, x_, settings_, w_, kMost,
                                                               &count, found);
    }
    std::vector<miopenConvSolution_t> usable;
    for (size_t i = 0; status == miopenStatusSuccess && i < count; ++i) {
      // A rocBLAS without kernels for this GPU ends the process.
      bool needs_rocblas = found[i].algorithm == miopenConvolutionAlgoGEMM;
      if (!needs_rocblas || call_.session().has_rocblas) usable.push_back(found[i]);
    }
    return usable;
  }

  miopenStatus_t launch(void* x, void* w, void* y, Workspace workspace, uint64_t solution) {
    miopenHandle_t handle = call_.session().handle;
    auto [memory, bytes] = workspace;
    if (c_.pass == Pass::forward) {
      return api.miopenConvolutionForwardImmediate(handle, w_, w, x_, x, settings_, y_, y, memory,
                                                   bytes, solution);
    }
    if (c_.pass == Pass::backward_data) {
      return api.miopenConvolutionBackwardDataImmediate(handle, y_, y, w_, w, settings_, x_, x,
                                                        memory, bytes, solution);
    }
    return api.miopenConvolutionBackwardWeightsImmediate(handle, y_, y, x_, x, settings_, w_, w,
                                                         memory, bytes, solution);
  }

  cudnnHandle_t handle_;
  Call call_;
  Convolution c_;
  cudnnDataType_t type_ = CUDNN_DATA_FLOAT;
  cudnnTensorFormat_t format_ = CUDNN_TENSOR_NCHW;
  miopenTensorDescriptor_t x_ = nullptr, w_ = nullptr, y_ = nullptr;
  miopenConvolutionDescriptor_t settings_ = nullptr;  // null if MIOpen is not to be asked
};

}  // namespace

std::optional<size_t> workspace_size(cudnnHandle_t handle, const Convolution& convolution) {
  auto* solutions = Problem(handle, convolution).solutions();
  if (!solutions) return {};
  return solutions->front().workspace_size;
}

std::optional<cudnnStatus_t> convolve(cudnnHandle_t handle, const Convolution& convolution,
                                      Blend blend, Workspace workspace) {
  Problem problem(handle, convolution);
  if (!problem.solutions()) return {};
  return problem.with_packed_tensors(
      blend, [&](void* x, void* w, void* y) { return problem.run(x, w, y, workspace); });
}

void tune(cudnnHandle_t handle, const Convolution& convolution) {
  Problem problem(handle, convolution);
  if (!problem.solutions()) return;
  problem.with_packed_tensors({},
                              [&](void* x, void* w, void* y) { return problem.search(x, w, y); });
}

}  // namespace kermes::dnn::miopen
