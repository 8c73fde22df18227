#!/bin/sh
# ccache's compiler check. What this prints becomes part of the key of each cached object.
compiler=$(command -v "$1") && stat -L -c '%s %y' "$compiler" || exit 1
case $compiler in
*nvcc) printf '%s\n' "$compiler" "$KERMES_ARCH" "$KERMES_DEVICE" "$NVCC_CCBIN" \
  "$NVCC_PREPEND_FLAGS" "$NVCC_APPEND_FLAGS" ;;
esac
