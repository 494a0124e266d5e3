// Writes the sum of each work-group's numbers to `sums`. The group size must be a power of two.
kernel void sum_groups(global const long *numbers, uint count, global long *sums, local long *partial) {
  size_t i = get_global_id(0), local_id = get_local_id(0);
  partial[local_id] = i < count ? numbers[i] : 0;
  for (size_t stride = get_local_size(0) / 2; stride > 0; stride /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (local_id < stride) partial[local_id] += partial[local_id + stride];
  }
  if (local_id == 0) sums[get_group_id(0)] = partial[0];
}
