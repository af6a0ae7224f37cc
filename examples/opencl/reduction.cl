// Adds up an array. Each work-group sums its part as a tree in local memory, and adds that to the total.
// The work-group's size is a power of two, and `partial` has room for an int for each of its work-items.
kernel void reduce(global const int* values, global int* total, local int* partial, int n) {
  const int i = get_global_id(0);
  const int item = get_local_id(0);
  partial[item] = i < n ? values[i] : 0;
  for (int stride = get_local_size(0) / 2; stride > 0; stride /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item < stride) partial[item] += partial[item + stride];
  }
  if (item == 0) atomic_add(total, partial[0]);
}
