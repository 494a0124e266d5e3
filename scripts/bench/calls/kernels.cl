typedef struct {
  uint width;
  float2 unused;
} Shape;

kernel void copy_1d(global uint *to, global const uint *from) { to[get_global_id(0)] = from[get_global_id(0)]; }

kernel void copy_1d_padded(global uint *to, global const uint *from, uint count) {
  if (get_global_id(0) < count) to[get_global_id(0)] = from[get_global_id(0)];
}

kernel void copy_2d(global uint *to, global const uint *from, Shape shape, uint2 size) {
  size_t x = get_global_id(0), y = get_global_id(1);
  if (x < size.x && y < size.y) to[y * shape.width + x] = from[y * shape.width + x];
}

kernel void copy_image(global uint *to, read_only image2d_t from, sampler_t sampler, local uint *row) {
  int2 pixel = (int2)(get_global_id(0), get_global_id(1));
  row[get_local_id(0)] = read_imageui(from, sampler, pixel).x;
  if (pixel.x < get_image_width(from)) to[pixel.y * get_image_width(from) + pixel.x] = row[get_local_id(0)];
}
