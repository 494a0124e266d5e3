// Edit this file while the game runs.
#define PULL 9000000.0f
#define GRAVITY 60.0f
#define BRIGHTNESS 48
#define COLD (float3)(0.15f, 0.45f, 1.0f)
#define HOT (float3)(1.0f, 0.45f, 0.1f)

typedef struct {
  float2 position, velocity;
  float life;
  uint seed;
} Spark;

typedef struct {
  float2 cursor, goal;
  float goal_radius, dt;
} World;

// The layout of `vertex` in renderer.c.
typedef struct {
  float x, y;
  uchar4 color;
} Vertex;

// Advances `seed`, and returns a random number in [0, 1).
float random(uint *seed) {
  *seed = *seed * 747796405u + 2891336453u;
  uint mixed = (*seed ^ *seed >> 15) * 277803737u;
  return (mixed >> 8) / 16777216.0f;
}

// Returns a spark that leaves the left or the right fountain.
Spark new_spark(uint seed, bool is_left) {
  Spark spark;
  float speed = 200 + 50 * random(&seed), slope = 0.25f + 0.3f * random(&seed);
  spark.position = (float2)(is_left ? 40 : WIDTH - 40, HEIGHT);
  spark.velocity = speed * (float2)(is_left ? slope : -slope, -0.9f);
  spark.life = 7 * random(&seed);
  spark.seed = seed;
  return spark;
}

kernel void move(global Spark *sparks, World world, global uint *score) {
  uint id = get_global_id(0);
  Spark spark = sparks[id];
  if (spark.life <= 0) spark = new_spark(spark.seed + id * 2654435761u, id % 2);
  float2 to_cursor = world.cursor - spark.position;
  float inverse_distance = rsqrt(dot(to_cursor, to_cursor) + 4000);
  float2 attraction = PULL * inverse_distance * inverse_distance * inverse_distance * to_cursor;
  spark.velocity += (attraction + (float2)(0, GRAVITY)) * world.dt;
  spark.velocity *= 1 - 0.25f * world.dt;
  spark.position += spark.velocity * world.dt;
  spark.life -= world.dt;
  if (fast_distance(spark.position, world.goal) < world.goal_radius) {
    spark.life = 0;
    atomic_inc(score);
  }
  sparks[id] = spark;
}

kernel void draw_sparks(global const Spark *sparks, global Vertex *vertices) {
  Spark spark = sparks[get_global_id(0)];
  float heat = clamp((fast_length(spark.velocity) - 120) / 255, 0.0f, 1.0f);
  uchar3 color = convert_uchar3_sat(BRIGHTNESS * mix(COLD, HOT, heat));
  vertices[get_global_id(0)] = (Vertex){spark.position.x, spark.position.y, (uchar4)(color, 255)};
}

// Each work-item draws one point of the ring.
kernel void draw_goal(World world, global Vertex *vertices) {
  float angle = 2 * M_PI_F * get_global_id(0) / get_global_size(0);
  float2 position = world.goal + world.goal_radius * (float2)(cos(angle), sin(angle));
  vertices[get_global_id(0)] = (Vertex){position.x, position.y, (uchar4)(10, 40, 15, 255)};
}
