// Computes one step of heat diffusion in a cube of SIDE^3 cells. Each cell reads all six neighbours, so launch
// the kernel on the interior only.
kernel void diffuse(global const float *current, global float *next, float rate) {
  size_t i = (get_global_id(2) * SIDE + get_global_id(1)) * SIDE + get_global_id(0);
  float neighbours = current[i - 1] + current[i + 1] + current[i - SIDE] + current[i + SIDE] +
                     current[i - SIDE * SIDE] + current[i + SIDE * SIDE];
  next[i] = current[i] + rate * (neighbours - 6 * current[i]);
}
