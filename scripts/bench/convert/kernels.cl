typedef struct {
  float3 position;
  float3 velocity;
  float mass;
  float life;
} Particle;

kernel void age(global Particle *particles) { particles[get_global_id(0)].life -= 1; }
