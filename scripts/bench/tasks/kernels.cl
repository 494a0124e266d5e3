kernel void scramble(global uint *numbers, uint steps) {
  uint x = numbers[get_global_id(0)];
  for (uint i = 0; i < steps; i++) {
    x ^= x << 13;
    x ^= x >> 17;
    x ^= x << 5;
  }
  numbers[get_global_id(0)] = x;
}
