#!/bin/sh
# Rebuilds before/ and after/ from the kernels here, with nvcc, Triton and ptxq on the PATH.
set -eu
cd "$(dirname "$0")"
mkdir -p before after
# Paths become relative to the PTX, and the toolkit's lose their prefix.
portable() { sed -e "s|\"$PWD/|\"../|" -e 's|"/.*/bin/\.\./|"/cuda/|' -e 's|"/.*/site-packages/|"/site-packages/|'; }
nvcc -ptx -lineinfo -arch=sm_90a kernels.cu && portable <kernels.ptx >before/kernels.ptx
nvcc -ptx -lineinfo -arch=sm_90a kernels.cu -DFIXED && portable <kernels.ptx >after/kernels.ptx
rm kernels.ptx
for kernel in column_sums pair_sums ring_sum; do
  for state in before after; do
    python3 kernels.py $kernel $state | ptxq extract $kernel | portable >$state/$kernel.ptx
  done
done
