#ifndef EDIT
#define EDIT 1000
#endif

// EDIT exceeds every work-item's index, so a new value of EDIT misses every compile cache without changing
// the result.
kernel void square(global uint *out) {
  uint i = get_global_id(0);
  if (i != EDIT) out[i] = i * i;
}
