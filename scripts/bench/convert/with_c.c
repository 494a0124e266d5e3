/* The baseline for a binding: loops over the Lua C API without any checks. Like Tycho, it runs cases.lua. */
#include "../harness/contender.h"

#include <lauxlib.h>
#include <lualib.h>
#include <stdio.h>

typedef struct {
  cl_float3 position, velocity;
  float mass, life;
} particle;

typedef struct {
  cl_mem device;
  void *host;
  int count;
  size_t bytes;
} buffer;

static float pop_float(lua_State *L) {
  float value = (float)lua_tonumber(L, -1);
  lua_pop(L, 1);
  return value;
}

static void pop_floats(lua_State *L, float *values, int count) {
  for (int i = 0; i < count; i++) {
    lua_rawgeti(L, -1, i + 1);
    values[i] = pop_float(L);
  }
  lua_pop(L, 1);
}

static void push_floats(lua_State *L, const float *values, int count) {
  lua_createtable(L, count, 0);
  for (int i = 0; i < count; i++) {
    lua_pushnumber(L, values[i]);
    lua_rawseti(L, -2, i + 1);
  }
}

static int upload(const buffer *self) {
  CHECK(clEnqueueWriteBuffer(bench_queue, self->device, CL_TRUE, 0, self->bytes, self->host, 0, NULL, NULL));
  return 0;
}

static const buffer *download(lua_State *L) {
  const buffer *self = lua_touserdata(L, 1);
  CHECK(clEnqueueReadBuffer(bench_queue, self->device, CL_TRUE, 0, self->bytes, self->host, 0, NULL, NULL));
  return self;
}

static int write_floats(lua_State *L) {
  const buffer *self = lua_touserdata(L, 1);
  pop_floats(L, self->host, self->count);
  return upload(self);
}

static int read_floats(lua_State *L) {
  const buffer *self = download(L);
  push_floats(L, self->host, self->count);
  return 1;
}

static int write_particles(lua_State *L) {
  const buffer *self = lua_touserdata(L, 1);
  particle *particles = self->host;
  for (int i = 0; i < self->count; i++) {
    lua_rawgeti(L, 2, i + 1);
    lua_getfield(L, 3, "position");
    pop_floats(L, particles[i].position.s, 3);
    lua_getfield(L, 3, "velocity");
    pop_floats(L, particles[i].velocity.s, 3);
    lua_getfield(L, 3, "mass");
    particles[i].mass = pop_float(L);
    lua_getfield(L, 3, "life");
    particles[i].life = pop_float(L);
    lua_pop(L, 1);
  }
  return upload(self);
}

static int read_particles(lua_State *L) {
  const buffer *self = download(L);
  const particle *particles = self->host;
  lua_createtable(L, self->count, 0);
  for (int i = 0; i < self->count; i++) {
    lua_createtable(L, 0, 4);
    push_floats(L, particles[i].position.s, 3);
    lua_setfield(L, -2, "position");
    push_floats(L, particles[i].velocity.s, 3);
    lua_setfield(L, -2, "velocity");
    lua_pushnumber(L, particles[i].mass);
    lua_setfield(L, -2, "mass");
    lua_pushnumber(L, particles[i].life);
    lua_setfield(L, -2, "life");
    lua_rawseti(L, -2, i + 1);
  }
  return 1;
}

static int get_element(lua_State *L) {
  lua_pushnumber(L, ((float *)lua_touserdata(L, 1))[lua_tointeger(L, 2) - 1]);
  return 1;
}

static int set_element(lua_State *L) {
  ((float *)lua_touserdata(L, 1))[lua_tointeger(L, 2) - 1] = (float)lua_tonumber(L, 3);
  return 0;
}

static int count_elements(lua_State *L) {
  lua_pushinteger(L, (lua_Integer)(lua_rawlen(L, 1) / sizeof(float)));
  return 1;
}

/* A metatable is its own __index, unless `methods` defines __index. */
static int set_methods(lua_State *L, const luaL_Reg *methods) {
  lua_newtable(L);
  lua_pushvalue(L, -1);
  lua_setfield(L, -2, "__index");
  luaL_setfuncs(L, methods, 0);
  lua_setmetatable(L, -2);
  return 1;
}

static int new_buffer(lua_State *L, size_t element_bytes, lua_CFunction write, lua_CFunction read) {
  buffer *self = lua_newuserdatauv(L, sizeof *self, 0);
  self->count = (int)lua_tointeger(L, 1);
  self->bytes = element_bytes * (size_t)self->count;
  self->device = bench_create_buffer(self->bytes / sizeof(cl_uint), 0);
  self->host = bench_allocate_pinned(self->bytes / sizeof(cl_uint));
  return set_methods(L, (luaL_Reg[]){{"write", write}, {"read", read}, {0}});
}

static int new_floats(lua_State *L) { return new_buffer(L, sizeof(float), write_floats, read_floats); }

static int new_particles(lua_State *L) {
  return new_buffer(L, sizeof(particle), write_particles, read_particles);
}

static int new_host(lua_State *L) {
  lua_newuserdatauv(L, sizeof(float) * (size_t)lua_tointeger(L, 1), 0);
  return set_methods(
      L, (luaL_Reg[]){{"__index", get_element}, {"__newindex", set_element}, {"__len", count_elements}, {0}});
}

static int finish(lua_State *L) {
  (void)L;
  CHECK(clFinish(bench_queue));
  return 0;
}

static int now(lua_State *L) {
  lua_pushnumber(L, bench_get_time());
  return 1;
}

int main(void) {
  static const luaL_Reg api[] = {{"floats", new_floats}, {"particles", new_particles},
                                 {"host", new_host},     {"finish", finish},
                                 {"now", now},           {0}};
  bench_create_context();
  lua_State *L = luaL_newstate();
  luaL_openlibs(L);
  luaL_newlib(L, api);
  lua_setglobal(L, "bare");
  /* contender.lua takes only its clock from Tycho. */
  int failed =
      luaL_dostring(L, "package.loaded.tycho = bare; dofile(os.getenv 'BENCH_SUITE' .. '/cases.lua')(bare)");
  if (failed) (void)fprintf(stderr, "%s\n", lua_tostring(L, -1));
  lua_close(L);
  return failed;
}
