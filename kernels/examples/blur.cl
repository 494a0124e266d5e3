// A 3x3 binomial blur. The sampler determines the values of pixels outside the image.
kernel void blur(read_only image2d_t source, write_only image2d_t target, sampler_t sampler) {
  int2 pixel = (int2)(get_global_id(0), get_global_id(1));
  float4 sum = 0;
  for (int dy = -1; dy <= 1; dy++) {
    for (int dx = -1; dx <= 1; dx++) {
      float weight = (2 - abs(dx)) * (2 - abs(dy));
      sum += weight * read_imagef(source, sampler, pixel + (int2)(dx, dy));
    }
  }
  write_imagef(target, pixel, sum / 16);
}

// Draws a test pattern of coloured squares with sharp edges.
kernel void pattern(write_only image2d_t target) {
  int2 pixel = (int2)(get_global_id(0), get_global_id(1));
  float2 position = convert_float2(pixel) / convert_float2(get_image_dim(target));
  bool is_lit = (pixel.x / 32 + pixel.y / 32) % 2;
  write_imagef(target, pixel, is_lit ? (float4)(position, 1 - position.x, 1) : (float4)(0, 0, 0, 1));
}
