// What library.cu uses from another translation unit.
__constant__ int multiplier = 1;

__device__ int multiply(int value) { return value * multiplier; }
