#!/usr/bin/env bash
# Install litscreen at its pinned versions, with the training extra where a fitting PyTorch
# can be had. Usage, from the repository root: scripts/install.sh PYTHON EXTRAS [--editable]
#
#   TORCH_INDEX   a package index that has PyTorch's CPU builds
#   CUDA=1        take the CUDA build although no GPU is in sight, as when building an image
set -euo pipefail

python=$1 extras=$2
shift 2
constraints=constraints/litscreen.txt
torch=$(grep '^torch==' "$constraints")

install() {
  "$python" -m pip install --quiet --no-warn-conflicts --constraint "$constraints" "$@"
}

echo 'Installing litscreen. This takes a few minutes, once.'
if [[ -n ${CUDA:-} || $(uname) != Linux ]] || nvidia-smi --list-gpus &>/dev/null; then
  extras+=,train
elif [[ -n ${TORCH_INDEX:-} ]]; then
  install --no-deps --index-url "$TORCH_INDEX" "$torch+cpu"
  extras+=,train
elif install --no-deps "$torch+cpu" 2>/dev/null; then
  extras+=,train
else
  # On Linux, PyTorch's ordinary build brings several GB of CUDA libraries.
  cat <<'END'
No CPU build of PyTorch was found, so litscreen is installed without fine-tuning.
Screening and ranking do not need it. To add it, look up the index address for CPU builds
in PyTorch's installation guide and run: make install TORCH_INDEX=<that address>
END
fi
install "$@" ".[$extras]"
