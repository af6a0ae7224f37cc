#!/bin/sh
# Rebuilds the fat binaries here from sample.cu. They were made with nvcc 13.0.
set -eu
cd "$(dirname "$0")"
nvcc -fatbin sample.cu -o zstd.fatbin -arch=sm_90 -Xfatbin -compress-all
nvcc -fatbin sample.cu -o lz4.fatbin -arch=sm_90 -Xfatbin -compress-all --compress-mode=speed
nvcc -fatbin sample.cu -o plain.fatbin -gencode arch=compute_80,code=sm_90 --compress-mode=none
nvcc -fatbin sample.cu -o ptx_only.fatbin -gencode arch=compute_75,code=compute_75 \
  -gencode arch=compute_80,code=compute_80 -gencode arch=compute_100,code=compute_100
nvcc -fatbin sample.cu -o sm_80_only.fatbin -gencode arch=compute_80,code=sm_80 -Xfatbin -compress-all
