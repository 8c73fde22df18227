"""The generic routines that work in stages: triangular solves, and products of sparse matrices."""

from kermes.status import Differs
from libmap.cusparse.api.generic import ALPHA, BETA, SUMS, no_buffer, work
from libmap.cusparse.library import export

SINGULAR = Differs(
    "sums are taken in another order, and the analysis refuses a diagonal with a gap"
)

for name in ("SpSV", "SpSM", "SpGEMM"):
    export(f"{name}_createDescr", f"{name}Descr* descr", "Make what the stages share.")
    export(f"{name}_destroyDescr", f"{name}Descr descr", "Free what the stages share.")

for name, operands in {
    "SpSV": f"Operation op, {ALPHA}, ConstSpMatDescr A, ConstDnVecDescr x, DnVecDescr y",
    "SpSM": f"Operation opA opB, {ALPHA}, ConstSpMatDescr A, ConstDnMatDescr B, DnMatDescr C",
}.items():
    signature = f"{operands}, cudaDataType type, {name}Alg alg, {name}Descr descr"
    no_buffer(name, signature)
    work(f"{name}_analysis", f"{signature}, void* buffer", "Copy and analyse a triangle of A.")
    work(f"{name}_solve", signature, "Solve a triangular system.", SINGULAR)
    update = f"{name}Descr descr, void* values, {name}Update part"
    work(f"{name}_updateMatrix", update, "Replace the values, or those of the diagonal.")

PRODUCT = (
    f"Operation opA opB, {ALPHA}, ConstSpMatDescr A B, {BETA}, SpMatDescr C, cudaDataType type, "
    "SpGEMMAlg alg, SpGEMMDescr descr"
)
PATTERNS = "Operation opA opB, ConstSpMatDescr A B, SpMatDescr C, SpGEMMAlg alg, SpGEMMDescr descr"
BUFFER = "size_t* bytes, void* buffer"
THREE_BUFFERS = ", ".join(f"size_t* bytes{n}, void* buffer{n}" for n in (2, 3, 4))

work("SpGEMM_workEstimation", f"{PRODUCT}, {BUFFER}", "Start on C = alpha A B + beta C.")
export("SpGEMM_getNumProducts", "SpGEMMDescr descr, int64_t* count", "How many terms A B has.")
export(
    "SpGEMM_estimateMemory",
    f"Handle handle, {PRODUCT}, float fraction, size_t* bytes3, void* buffer3, size_t* bytes2",
    "The sizes of the later buffers.",
)
work("SpGEMM_compute", f"{PRODUCT}, {BUFFER}", "Multiply, and keep the product.", SUMS)
work("SpGEMM_copy", PRODUCT, "Write the product into C.")
work("SpGEMMreuse_workEstimation", f"{PATTERNS}, {BUFFER}", "Start on a product to be repeated.")
work("SpGEMMreuse_nnz", f"{PATTERNS}, {THREE_BUFFERS}", "Count the entries of the product.")
work("SpGEMMreuse_copy", f"{PATTERNS}, {BUFFER}", "Write the product's indices into C.")
work("SpGEMMreuse_compute", PRODUCT, "Write the product's values into C.", SUMS)
