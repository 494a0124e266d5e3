// A particle is a position in xy and a velocity in zw. Every sum is a small integer, so the results are exact.
kernel void advance(global float4 *particles, global float4 *vertices) {
  size_t i = get_global_id(0);
  float4 particle = particles[i];
  particle.zw += (float2)(0, i % 4);
  particle.xy += particle.zw + (float2)(1, 0);
  particles[i] = particle;
  vertices[i] = (float4)(particle.xy, 0, 1);
}
