kernel void advance(global uint *x, uint frame, uint pass) { x[get_global_id(0)] += frame + pass; }

kernel void count_slowly(volatile global uint *x, uint steps) {
  for (uint i = 0; i < steps; i++) *x += 1;
}
