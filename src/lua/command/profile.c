#include "command/profile.h"

#include "lua/bindings.h"

static int start_profile(lua_State *L) {
  ty_raise_unless(L, ty_get_profile(ty_get_runtime(L)) || ty_profile_start(ty_get_runtime(L)));
  return 0;
}

/* Waits for all queues, and returns the number of samples. */
static int count_samples(lua_State *L) {
  ty_runtime *runtime = ty_get_runtime(L);
  ty_profile_drain(runtime);
  if (ty_get_profile(runtime) && ty_get_profile(runtime)->is_incomplete)
    ty_raise_error(L, CL_OUT_OF_HOST_MEMORY, "not enough host memory for the profile");
  lua_pushinteger(L, ty_get_profile(runtime) ? (lua_Integer)ty_get_profile(runtime)->count : 0);
  return 1;
}

/* get_sample(index) returns the name, whether the command is a kernel launch, the byte count, the queue's
 * serial number, the host time of issue, the device's queued, start and end times in nanoseconds, and a key
 * for the device. For a launch that may have triggered compilation, the submit time and the kernel variant's
 * hash follow. */
static int get_sample(lua_State *L) {
  const ty_profile *profile = ty_get_profile(ty_get_runtime(L));
  lua_Unsigned index = (lua_Unsigned)luaL_checkinteger(L, 1) - 1;
  if (!profile || index >= profile->count || !profile->samples[index].has_times) return 0;
  ty_sample sample = profile->samples[index];
  lua_pushstring(L, sample.name);
  lua_pushboolean(L, sample.is_kernel);
  lua_pushinteger(L, (lua_Integer)sample.bytes);
  lua_pushinteger(L, (lua_Integer)sample.queue_serial);
  lua_pushnumber(L, sample.issue_time);
  lua_pushinteger(L, (lua_Integer)sample.times[0]);
  lua_pushinteger(L, (lua_Integer)sample.times[2]);
  lua_pushinteger(L, (lua_Integer)sample.times[3]);
  lua_pushlightuserdata(L, sample.device);
  if (!sample.variant_hash) return 9;
  lua_pushinteger(L, (lua_Integer)sample.times[1]);
  lua_pushinteger(L, (lua_Integer)sample.variant_hash);
  return 11;
}

static int stop_profile(lua_State *L) {
  ty_raise_unless(L, ty_profile_stop(ty_get_runtime(L)));
  return 0;
}

/* Discards the profile without waiting, as a finalizer must. Profiling stays enabled on the queues. */
static int abandon_profile(lua_State *L) {
  ty_profile_discard(ty_get_runtime(L));
  return 0;
}

const luaL_Reg ty_profile_helpers[] = {
    {"start_profile", start_profile}, {"count_samples", count_samples},     {"get_sample", get_sample},
    {"stop_profile", stop_profile},   {"abandon_profile", abandon_profile}, {nullptr, nullptr},
};
