// Multiplies row-major matrices. `a` has `inner` columns, and `b` has `columns` columns (1 for a vector).
kernel void multiply(global const int *a, global const int *b, global int *product, uint inner, uint columns) {
  size_t column = get_global_id(0), row = get_global_id(1);
  int sum = 0;
  for (uint k = 0; k < inner; k++) sum += a[row * inner + k] * b[k * columns + column];
  product[row * columns + column] = sum;
}
