#!/usr/bin/env bash
# Install litscreen at its pinned versions, with fine-tuning.
# Usage, from the repository root: scripts/install.sh PYTHON EXTRAS [--editable]
#
#   TORCH_INDEX   take PyTorch's CPU build from this package index, or fail
#   CUDA=1        take the CUDA build although no GPU is in sight, as when building an image
set -euo pipefail

python=$1 extras=$2
shift 2
constraints=constraints/litscreen.txt
cpu_torch=$(grep '^torch==' "$constraints")+cpu
pytorch_index=https://download.pytorch.org/whl/cpu

install() {
  "$python" -m pip install --quiet --no-warn-conflicts --constraint "$constraints" "$@"
}

# pip's own sources come first: they may be a mirror or a folder of wheels. Behind a firewall,
# its default patience with PyTorch's index would take minutes.
install_cpu_torch() {
  install --no-deps "$cpu_torch" ||
    install --no-deps --retries 1 --timeout 10 --index-url "$pytorch_index" "$cpu_torch"
}

echo 'Installing litscreen. This takes a few minutes, once.'
# On Linux, PyTorch's ordinary build brings several GB of CUDA libraries.
if [[ -z ${CUDA:-} && $(uname) == Linux ]] && ! nvidia-smi --list-gpus &>/dev/null; then
  if [[ -n ${TORCH_INDEX:-} ]]; then
    install --no-deps --index-url "$TORCH_INDEX" "$cpu_torch"
  elif ! install_cpu_torch 2>/dev/null; then
    echo "PyTorch's CPU build cannot be had from $pytorch_index."
    echo 'Taking its ordinary build, which is several GB larger. TORCH_INDEX can name a mirror.'
  fi
fi
install "$@" ".[$extras,train]"
