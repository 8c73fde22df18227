"""The functions of libcurand."""

from kermes.status import Differs, Status
from libmap.curand import jumps
from libmap.declarations import BUILT_IN, Library

CURAND = Library(
    "curand",
    10,
    header="curand.h",
    status_type="curandStatus_t",
    not_supported="CURAND_STATUS_ARCH_MISMATCH",  # cuRAND's word for a missing feature
    out_of_memory="CURAND_STATUS_ALLOCATION_FAILED",
    bindings=("rocrand_api.h",),
    generated=jumps.files,
)
ROCRAND = "rocRAND"
EITHER = (ROCRAND, BUILT_IN)

CURAND.enum_map(
    "rocrand_status",
    to="curandStatus_t",
    values={
        f"ROCRAND_STATUS_{name}": f"CURAND_STATUS_{name}"
        for name in ("SUCCESS", "ALLOCATION_FAILED", "TYPE_ERROR", "OUT_OF_RANGE", "LAUNCH_FAILURE")
    },
)
CURAND.enum_map(
    "curandDirectionVectorSet_t",
    to="rocrand_direction_vector_set",
    values={
        f"CURAND_{name}": f"ROCRAND_{name}"
        for bits in (32, 64)
        for kind in ("", "SCRAMBLED_")
        for name in [f"{kind}DIRECTION_VECTORS_{bits}_JOEKUO6"]
    },
)

CURAND.native("curandGetVersion", "The version of cuRAND that kermes presents.")
CURAND.native("curandGetProperty", "A part of that version.")

NEEDS = "Sobol, MTGP32 and MT19937 need rocRAND."
CURAND.native(
    "curandCreateGenerator",
    "Creates a generator that fills device memory. Sobol and MTGP32 need rocRAND.",
    Differs("it refuses MT19937"),
)
CURAND.native("curandCreateGeneratorHost", f"Creates one that fills host memory. {NEEDS}")
CURAND.native("curandDestroyGenerator", "Destroys a generator.")
CURAND.native("curandSetStream", "Chooses the stream of later calls.")
CURAND.native(
    "curandSetPseudoRandomGeneratorSeed",
    "Sets the seed, and keeps the position.",
    Differs("MTGP32 and MT19937 always restart"),
)
CURAND.native("curandSetGeneratorOffset", "Sets the position in the sequence.")
CURAND.native(
    "curandSetGeneratorOrdering",
    "Chooses how subsequences are interleaved.",
    Differs("`SEEDED` and `DYNAMIC` give other numbers than cuRAND's"),
)
CURAND.native("curandSetQuasiRandomGeneratorDimensions", "Sets from 1 to 20,000 dimensions.")
CURAND.native("curandGenerateSeeds", "Computes the starting states now.", backends=EITHER)

OTHERS = "scrambled Sobol, MTGP32 and MT19937 do not"
SAME_BITS = Differs(f"XORWOW, Philox, MRG32k3a and Sobol give cuRAND's numbers; {OTHERS}")
SAME_BUT_ROUNDING = Differs(
    f"XORWOW, Philox, MRG32k3a and Sobol give cuRAND's numbers but for rounding; {OTHERS}"
)
OTHER_METHOD = Differs("the distribution is the same, and the numbers are not cuRAND's")


def _generate(form: str, what: str, status: Status) -> None:
    CURAND.native(f"curandGenerate{form}", f"Fills an array with {what}.", status, backends=EITHER)


_generate("", "32-bit integers", SAME_BITS)
CURAND.native(
    "curandGenerateLongLong",
    "Fills an array with 64-bit integers.",
    Differs("Sobol gives cuRAND's numbers; scrambled Sobol does not"),
    backends=(BUILT_IN,),
)
for suffix, kind in (("", "floats"), ("Double", "doubles")):
    _generate(f"Uniform{suffix}", f"uniform {kind} in (0, 1]", SAME_BITS)
    _generate(f"Normal{suffix}", f"normal {kind}", SAME_BUT_ROUNDING)
    _generate(f"LogNormal{suffix}", f"log-normal {kind}", SAME_BUT_ROUNDING)
_generate("Poisson", "Poisson numbers, for a mean up to 400,000", OTHER_METHOD)

CURAND.native("curandCreatePoissonDistribution", "Makes a table for curand_discrete.", OTHER_METHOD)
CURAND.native("curandDestroyDistribution", "Destroys such a table.")

for bits in (32, 64):
    CURAND.native(
        f"curandGetDirectionVectors{bits}",
        f"Joe and Kuo's {bits}-bit vectors for 20,000 dimensions.",
        Differs("the plain set is cuRAND's; the scrambled set is rocRAND's"),
        backends=(ROCRAND,),
    )
    CURAND.native(
        f"curandGetScrambleConstants{bits}",
        f"A {bits}-bit constant for each of those dimensions.",
        Differs("the constants are rocRAND's"),
        backends=(ROCRAND,),
    )

CURAND.unsupported(
    *("curandGeneratePoissonMethod", "curandGenerateBinomial", "curandGenerateBinomialMethod"),
    why="cuRAND's manual does not describe it",
)
