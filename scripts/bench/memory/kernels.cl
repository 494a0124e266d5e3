kernel void add_last(global uint *total, global const uint *numbers, uint count) { *total += numbers[count - 1]; }
