typedef struct {
  float2 position, velocity;
  float mass;
} Body;

typedef struct {
  float dt;
  float softening; // keeps the acceleration finite when two bodies meet
} Settings;

// Writes to a second buffer, since other work-items still read the old positions.
kernel void advance(global const Body *current, global Body *next, uint count, Settings settings) {
  Body body = current[get_global_id(0)];
  float2 acceleration = 0;
  for (uint i = 0; i < count; i++) {
    float2 offset = current[i].position - body.position;
    float inverse = rsqrt(dot(offset, offset) + settings.softening * settings.softening);
    acceleration += current[i].mass * inverse * inverse * inverse * offset;
  }
  body.velocity += settings.dt * acceleration;
  body.position += settings.dt * body.velocity;
  next[get_global_id(0)] = body;
}

// Counts the bodies in each pixel of a square image that covers -1.25 to 1.25 on both axes.
kernel void plot(global const Body *bodies, global uint *histogram, int side) {
  int2 pixel = convert_int2_sat_rtn((bodies[get_global_id(0)].position / 2.5f + 0.5f) * side);
  if (all(pixel >= 0 && pixel < side)) atomic_inc(&histogram[pixel.y * side + pixel.x]);
}
