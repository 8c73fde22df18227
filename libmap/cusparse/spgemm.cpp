// Products of two sparse matrices. Their descriptor owns what the stages share, so the caller's
// buffers only tell a query of their size, when they are null, from the stage itself.
#include "bodies.h"
#include "sorted_copy.h"

struct cusparseSpGEMMDescr {
  enum Stage { NEW, ESTIMATED, COUNTED, MULTIPLIED } stage = NEW;
  int64_t terms, left_nnz;
  double beta[2];
  cusparseSpMatDescr result;  // its arrays are `offsets`, `indices` and `values`
  kermes::cusparse::SortedCopy right;
  kermes::cusparse::Analysed output;
  kermes::cusparse::DeviceArray offsets, indices, values, buffer, identity;
};

namespace kermes::cusparse {
namespace {

using Stages = cusparseSpGEMMDescr;

struct Product {
  cusparseOperation_t opA, opB;
  const cusparseSpMatDescr *A, *B;
  cusparseSpMatDescr* C;
  Stages* stages;

  bool is_possible(Call& call, Stages::Stage done) const {
    if (!call.has(A, B, C, stages)) return false;
    call.support(!opA && !opB, "a transposed operand");
    for (const cusparseSpMatDescr* each : {A, B, static_cast<const cusparseSpMatDescr*>(C)})
      call.support(each->format == CUSPARSE_FORMAT_CSR && each->batchCount == 1 &&
                       each->offsetType == CUSPARSE_INDEX_32I &&
                       each->indexType == CUSPARSE_INDEX_32I,
                   "anything but single CSR matrices with 32-bit indices");
    require_product(call, shape(*A), shape(*B), shape(*C));
    require_type(call, A->type, B, C);
    if (done == Stages::NEW) return bool(call);
    const cusparseSpMatDescr &right = stages->right.matrix(), &result = stages->result;
    return call.require(stages->stage >= done && A->nnz == stages->left_nnz &&
                            B->nnz == right.nnz && B->rows == right.rows && B->type == right.type &&
                            C->rows == result.rows && C->cols == result.cols,
                        "a product whose earlier stages have not run");
  }

  // One stage of rocSPARSE's alpha A B, with a host `alpha`. The result is the buffer's size.
  size_t run(Call& call, const void* alpha, rocsparse_spgemm_stage stage) const {
    cusparseSpMatDescr empty = stages->result;  // rocSPARSE wants a matrix to add, even if unused
    empty.nnz = 0;
    auto left = call.convert(*A), right = call.convert(stages->right.matrix());
    auto unused = call.convert(empty);
    auto type = call.convert(A->type);
    size_t bytes = 0;
    WORK(call, rocsparse_spgemm, rocsparse_operation_none, rocsparse_operation_none, alpha, left,
         right, nullptr, unused, stages->output, type, rocsparse_spgemm_alg_default, stage, &bytes,
         stages->buffer.data());
    call.drop_descriptors();
    return bytes;
  }

  void estimate(Call& call) const {
    if (!is_possible(call, Stages::NEW)) return;
    stages->stage = Stages::NEW;
    stages->right.make(call, *B, false, false);
    Entries left(call, *A);
    if (!call) return;
    stages->terms = 0;
    for (int row : left.cols) stages->terms += stages->right.length_of(row);
    stages->offsets.reserve(call, (C->rows + 1) * sizeof(int));
    stages->left_nnz = A->nnz;
    stages->result = {C->rows,       C->cols,       0,      stages->offsets.data(),
                      call.unread(), call.unread(), C->type};
    stages->result.base = C->base;
    if (call) stages->stage = Stages::ESTIMATED;
  }

  void count(Call& call) const {
    if (!is_possible(call, Stages::ESTIMATED)) return;
    cusparseSpMatDescr& result = stages->result;
    stages->stage = Stages::ESTIMATED;
    result.nnz = 0;
    call.use_host_scalars();
    if (stages->terms) {
      stages->output.reset(call.create(result));
      stages->buffer.reserve(call,
                             run(call, call.one(A->type), rocsparse_spgemm_stage_buffer_size));
      run(call, call.one(A->type), rocsparse_spgemm_stage_nnz);
      ROCSPARSE(call, rocsparse_spmat_get_size, stages->output, &result.rows, &result.cols,
                &result.nnz);
    } else {
      stages->offsets.assign(call, std::vector<int>(C->rows + 1, C->base));
    }
    if (!call) return;
    C->nnz = result.nnz;
    stages->stage = Stages::COUNTED;
  }

  // Writes the product's indices, and with the compute stage alpha A B, into the descriptor.
  void fill(Call& call, const void* alpha, rocsparse_spgemm_stage stage) const {
    if (!stages->terms) return;
    stages->indices.reserve(call, stages->result.nnz * sizeof(int));
    stages->values.reserve(call, stages->result.nnz * bytes_of(A->type));
    ROCSPARSE(call, rocsparse_csr_set_pointers, stages->output, stages->offsets.data(),
              stages->indices.data(), stages->values.data());
    run(call, alpha, stage);
  }

  // Nothing after this reads A, B or the scalars.
  void multiply(Call& call, const void* alpha, const void* beta, cudaDataType type) const {
    if (!is_possible(call, Stages::COUNTED) || !require_type(call, type, A)) return;
    double host_alpha[2] = {};
    stages->stage = Stages::COUNTED;
    stages->beta[0] = stages->beta[1] = 0;
    call.read_scalar(host_alpha, alpha, bytes_of(type));
    call.read_scalar(stages->beta, beta, bytes_of(type));
    call.use_host_scalars();
    stages->right.take_values(call, B->values);
    fill(call, host_alpha, rocsparse_spgemm_stage_compute);
    if (call) stages->stage = Stages::MULTIPLIED;
  }

  void write_pattern(Call& call) const {
    call.copy(C->offsets, stages->offsets.data(), (C->rows + 1) * sizeof(int));
    call.copy(C->indices, stages->indices.data(), stages->result.nnz * sizeof(int));
  }

  void write(Call& call) const {
    if (!is_possible(call, Stages::MULTIPLIED)) return;
    write_pattern(call);
    // Bits tell a zero of any of the types. A negative zero just takes the longer way.
    constexpr double ZERO[2] = {};
    const int64_t nnz = stages->result.nnz;
    const cudaDataType type = C->type;
    if (!nnz || memcmp(stages->beta, ZERO, sizeof ZERO) == 0)
      return call.copy(C->values, stages->values.data(), nnz * bytes_of(type));

    // C already has the pattern of the product, so their values add up one by one.
    call.use_host_scalars();
    stages->identity.reserve(call, nnz * sizeof(int));
    auto identity = static_cast<int*>(stages->identity.data());
    WORK(call, rocsparse_create_identity_permutation, int(nnz), identity);
    auto term = call.convert(cusparseSpVecDescr{nnz, nnz, identity, stages->values.data(), type});
    auto sum = call.convert(cusparseDnVecDescr{nnz, C->values, type});
    WORK(call, rocsparse_axpby, call.one(type), term, stages->beta, sum);
  }
};

}  // namespace

Status api::SpGEMM_createDescr(cusparseSpGEMMDescr_t* descr) { return create_stages(descr); }
Status api::SpGEMM_destroyDescr(cusparseSpGEMMDescr_t descr) { return destroy_stages(descr); }

Status api::SpGEMM_workEstimation(cusparseHandle_t handle, cusparseOperation_t opA,
                                  cusparseOperation_t opB, const void*, cusparseConstSpMatDescr_t A,
                                  cusparseConstSpMatDescr_t B, const void*, cusparseSpMatDescr_t C,
                                  cudaDataType, cusparseSpGEMMAlg_t, cusparseSpGEMMDescr_t descr,
                                  size_t* bytes, void* buffer) {
  if (!buffer) return report_no_buffer(handle, bytes);
  Call call(handle, "cusparseSpGEMM_workEstimation", WAITS);
  Product{opA, opB, A, B, C, descr}.estimate(call);
  return call.end();
}

Status api::SpGEMM_getNumProducts(cusparseSpGEMMDescr_t descr, int64_t* count) {
  if (!descr || descr->stage == Stages::NEW || !count) return CUSPARSE_STATUS_INVALID_VALUE;
  *count = descr->terms;
  return CUSPARSE_STATUS_SUCCESS;
}

Status api::SpGEMM_estimateMemory(cusparseHandle_t handle, cusparseOperation_t, cusparseOperation_t,
                                  const void*, cusparseConstSpMatDescr_t, cusparseConstSpMatDescr_t,
                                  const void*, cusparseSpMatDescr_t, cudaDataType,
                                  cusparseSpGEMMAlg_t, cusparseSpGEMMDescr_t, float, size_t* bytes3,
                                  void* buffer3, size_t* bytes2) {
  return report_no_buffer(handle, buffer3 ? bytes2 : bytes3);
}

Status api::SpGEMM_compute(cusparseHandle_t handle, cusparseOperation_t opA,
                           cusparseOperation_t opB, const void* alpha, cusparseConstSpMatDescr_t A,
                           cusparseConstSpMatDescr_t B, const void* beta, cusparseSpMatDescr_t C,
                           cudaDataType type, cusparseSpGEMMAlg_t, cusparseSpGEMMDescr_t descr,
                           size_t* bytes, void* buffer) {
  if (!buffer) return report_no_buffer(handle, bytes);
  Call call(handle, "cusparseSpGEMM_compute", WAITS);
  Product product = {opA, opB, A, B, C, descr};
  product.count(call);
  product.multiply(call, alpha, beta, type);
  return call.end();
}

Status api::SpGEMM_copy(cusparseHandle_t handle, cusparseOperation_t opA, cusparseOperation_t opB,
                        const void*, cusparseConstSpMatDescr_t A, cusparseConstSpMatDescr_t B,
                        const void*, cusparseSpMatDescr_t C, cudaDataType, cusparseSpGEMMAlg_t,
                        cusparseSpGEMMDescr_t descr) {
  Call call(handle, "cusparseSpGEMM_copy", WAITS);
  Product{opA, opB, A, B, C, descr}.write(call);
  return call.end();
}

Status api::SpGEMMreuse_workEstimation(cusparseHandle_t handle, cusparseOperation_t opA,
                                       cusparseOperation_t opB, cusparseConstSpMatDescr_t A,
                                       cusparseConstSpMatDescr_t B, cusparseSpMatDescr_t C,
                                       cusparseSpGEMMAlg_t, cusparseSpGEMMDescr_t descr,
                                       size_t* bytes, void* buffer) {
  if (!buffer) return report_no_buffer(handle, bytes);
  Call call(handle, "cusparseSpGEMMreuse_workEstimation", WAITS);
  Product{opA, opB, A, B, C, descr}.estimate(call);
  return call.end();
}

Status api::SpGEMMreuse_nnz(cusparseHandle_t handle, cusparseOperation_t opA,
                            cusparseOperation_t opB, cusparseConstSpMatDescr_t A,
                            cusparseConstSpMatDescr_t B, cusparseSpMatDescr_t C,
                            cusparseSpGEMMAlg_t, cusparseSpGEMMDescr_t descr, size_t* bytes2,
                            void* buffer2, size_t* bytes3, void*, size_t* bytes4, void*) {
  if (!buffer2) {
    for (size_t* bytes : {bytes2, bytes3, bytes4})
      if (Status failure = report_no_buffer(handle, bytes)) return failure;
    return CUSPARSE_STATUS_SUCCESS;
  }
  Call call(handle, "cusparseSpGEMMreuse_nnz", WAITS);
  Product{opA, opB, A, B, C, descr}.count(call);
  return call.end();
}

Status api::SpGEMMreuse_copy(cusparseHandle_t handle, cusparseOperation_t opA,
                             cusparseOperation_t opB, cusparseConstSpMatDescr_t A,
                             cusparseConstSpMatDescr_t B, cusparseSpMatDescr_t C,
                             cusparseSpGEMMAlg_t, cusparseSpGEMMDescr_t descr, size_t* bytes,
                             void* buffer) {
  if (!buffer) return report_no_buffer(handle, bytes);
  Call call(handle, "cusparseSpGEMMreuse_copy", WAITS);
  Product product = {opA, opB, A, B, C, descr};
  call.use_host_scalars();
  if (product.is_possible(call, Stages::COUNTED)) {
    product.fill(call, call.one(A->type), rocsparse_spgemm_stage_symbolic);
    product.write_pattern(call);
  }
  return call.end();
}

Status api::SpGEMMreuse_compute(cusparseHandle_t handle, cusparseOperation_t opA,
                                cusparseOperation_t opB, const void* alpha,
                                cusparseConstSpMatDescr_t A, cusparseConstSpMatDescr_t B,
                                const void* beta, cusparseSpMatDescr_t C, cudaDataType type,
                                cusparseSpGEMMAlg_t, cusparseSpGEMMDescr_t descr) {
  Call call(handle, "cusparseSpGEMMreuse_compute", WAITS);
  Product product = {opA, opB, A, B, C, descr};
  product.multiply(call, alpha, beta, type);
  product.write(call);
  return call.end();
}

}  // namespace kermes::cusparse
