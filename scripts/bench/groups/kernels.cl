// Each result depends on its index, so that a skipped or misplaced work-item is detected.
// With PADDED, the launch may be larger than the data, and the extra work-items return.

#ifdef PADDED
#define RETURN_IF_OUTSIDE(dimension, extent) if (get_global_id(dimension) >= extent) return
#else
#define RETURN_IF_OUTSIDE(dimension, extent)
#endif

kernel void scale_1d(global uint *out, global const uint *in, uint width, uint height, uint depth) {
  RETURN_IF_OUTSIDE(0, width);
  size_t i = get_global_id(0);
  out[i] = 3 * in[i] + (uint)i;
}

kernel void scale_2d(global uint *out, global const uint *in, uint width, uint height, uint depth) {
  RETURN_IF_OUTSIDE(0, width);
  RETURN_IF_OUTSIDE(1, height);
  size_t i = get_global_id(1) * width + get_global_id(0);
  out[i] = 3 * in[i] + (uint)i;
}

kernel void scale_3d(global uint *out, global const uint *in, uint width, uint height, uint depth) {
  RETURN_IF_OUTSIDE(0, width);
  RETURN_IF_OUTSIDE(1, height);
  RETURN_IF_OUTSIDE(2, depth);
  size_t i = (get_global_id(2) * height + get_global_id(1)) * width + get_global_id(0);
  out[i] = 3 * in[i] + (uint)i;
}
