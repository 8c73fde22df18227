"""The rest of PTX."""

from ptx2llvm.registry import NOT_YET, unsupported


def _whole(mnemonics: str, why: str) -> None:
    unsupported(*(f"{mnemonic}.*" for mnemonic in mnemonics.split()), why=why)


unsupported(*(f"{name}.{{type:u16x2|s16x2}}.*" for name in ("add", "min", "max")), why=NOT_YET)
unsupported("redux.f32.*", why=NOT_YET)
_whole("alloca stacksave stackrestore elect griddepcontrol mbarrier", NOT_YET)
_whole("applypriority createpolicy discard", f"cache control is {NOT_YET}")
_whole("cp", f"asynchronous copies are {NOT_YET}")
_whole("mma wmma ldmatrix stmatrix movmatrix", f"matrix instructions are {NOT_YET}")
_whole("tex tld4 txq suld sust sured suq istypep", f"textures and surfaces are {NOT_YET}")
_whole(
    "vadd vsub vabsdiff vmin vmax vshl vshr vmad vset vadd2 vsub2 vavrg2 vabsdiff2 vmin2 vmax2 "
    "vset2 vadd4 vsub4 vavrg4 vabsdiff4 vmin4 vmax4 vset4",
    f"video instructions are {NOT_YET}",
)

_NO_CLUSTERS = "AMD GPUs have no clusters of blocks"
_whole("mapa getctarank clusterlaunchcontrol", _NO_CLUSTERS)
unsupported("barrier.cluster.*", "st.{kind:async|bulk}.*", "red.async.*", why=_NO_CLUSTERS)
_whole("wgmma tcgen05 tensormap setmaxnreg", "it needs hardware that only Hopper or Blackwell has")
unsupported("prefetch.tensormap.*", why="it needs hardware that only Hopper or Blackwell has")
_whole("multimem", "it needs NVIDIA's multicast memory")
