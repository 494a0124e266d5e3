kernel void evaluate(global float *restrict out, global const float *restrict a, global const float *restrict b,
                    global const float *restrict c) {
  size_t i = get_global_id(0);
  out[i] = 2 * a[i] + b[i] * c[i] - a[i] / 3;
}
