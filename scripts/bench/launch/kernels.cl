kernel void advance(global uint *to, global const uint *from, uint add, uint mask) {
  size_t i = get_global_id(0);
  to[i] = from[i] + (add & mask);
}
