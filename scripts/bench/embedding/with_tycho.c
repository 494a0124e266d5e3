#include <lauxlib.h>
#include <link.h>
#include <lualib.h>
#include <math.h>

#include "frames.h"
#include "tycho.h"

/* The stack indices of the values that frames.lua returns. */
enum { FRAME = 1, CONTEXT, TOTALS };

static lua_State *L;
static cl_command_queue queue;
static bool has_reloaded;

static void require_success(bool ok, const char *message) {
  if (!ok) fprintf(stderr, "%s\n", message), _Exit(EXIT_FAILURE);
}

static void call_script(int arguments, int results) {
  if (lua_pcall(L, arguments, results, 0) != LUA_OK) require_success(false, lua_tostring(L, -1));
}

static void poll_scripts(void) {
  if (tycho_poll(L) < 0) require_success(false, tycho_last_error(L));
}

/* Opens a Lua state, and returns the seconds spent opening Tycho in it. */
static double open_state(void) {
  L = luaL_newstate();
  luaL_openlibs(L);
  double start = bench_get_time();
  tycho_open(L, NULL);
  lua_getglobal(L, "require");
  lua_pushliteral(L, "tycho");
  call_script(1, 0);
  return bench_get_time() - start;
}

static void start_script(const char *frame_mode) {
  open_state();
  const char *directory = getenv("BENCH_SUITE");
  require_success(luaL_loadfile(L, lua_pushfstring(L, "%s/frames.lua", directory)) == LUA_OK,
                  "no frames.lua");
  lua_remove(L, 1);
  lua_pushstring(L, frame_mode);
  lua_pushstring(L, directory);
  lua_pushinteger(L, ITEM_COUNT);
  lua_pushinteger(L, LAUNCH_COUNT);
  call_script(4, 3);
  queue = tycho_to_queue(L, CONTEXT);
}

/* Stores the sum of the values read back, and the number of frames, in `totals`. */
static void end_script(cl_uint totals[2]) {
  poll_scripts();
  lua_pushvalue(L, TOTALS);
  call_script(0, 2);
  totals[0] = (cl_uint)lua_tointeger(L, -2);
  totals[1] = (cl_uint)lua_tointeger(L, -1);
  lua_close(L);
}

static void send_total(void) {
  cl_uint totals[2];
  end_script(totals);
  bench_send_result(totals, sizeof *totals);
}

static void run_frame(void) {
  poll_scripts();
  lua_pushvalue(L, FRAME);
  call_script(0, 1);
  has_reloaded = lua_toboolean(L, -1);
  lua_pop(L, 1);
}

static int count_library(struct dl_phdr_info *library, size_t size, void *count) {
  (void)library, (void)size;
  return ++*(cl_uint *)count, 0;
}

/* Measures opening Tycho. The result is the number of shared libraries that opening it loaded. */
static void measure_opening(const size_t *arguments) {
  (void)arguments;
  cl_uint before = 0, after = 0;
  dl_iterate_phdr(count_library, &before);
  while (bench_start_next_round()) bench_report_figure(open_state()), lua_close(L);
  dl_iterate_phdr(count_library, &after);
  bench_send_result(&(cl_uint){after - before}, sizeof after);
}

static void time_frames(const char *frame_mode, size_t count) {
  start_script(frame_mode);
  while (bench_start_next_round()) bench_report_figure(run_frames(count, run_frame, queue));
  send_total();
}

static void measure_callback(const size_t *arguments) { time_frames("callback", arguments[0]); }
static void measure_coroutine(const size_t *arguments) { time_frames("coroutine", arguments[0]); }

static double get_lua_bytes(void) { return lua_gc(L, LUA_GCCOUNT) * 1024.0 + lua_gc(L, LUA_GCCOUNTB); }

static void measure_garbage(const size_t *arguments) {
  start_script("callback");
  lua_gc(L, LUA_GCSTOP);
  while (bench_start_next_round()) {
    double before = get_lua_bytes();
    run_frames(arguments[0], run_frame, queue);
    bench_report_figure(get_lua_bytes() - before);
  }
  send_total();
}

static void run_one_frame(void) { run_frames(1, run_frame, queue); }

static void measure_many_frames(const size_t *arguments) {
  start_script("callback");
  while (bench_start_next_round()) report_growth(arguments[0], run_one_frame);
  send_total();
}

static cl_uint all_totals;

static void run_one_state(void) {
  cl_uint totals[2];
  start_script("callback");
  run_one_frame();
  end_script(totals);
  all_totals += totals[0];
}

static void measure_many_states(const size_t *arguments) {
  while (bench_start_next_round()) report_growth(arguments[0], run_one_state);
  bench_send_result(&all_totals, sizeof all_totals);
}

/* A round lasts from an edit until the new code has run. The result is 0 if each frame's read was right. */
static void measure_reloading(const size_t *arguments) {
  (void)arguments;
  start_script("reloading");
  while (bench_start_next_round()) {
    double longest = 0;
    do {
      double seconds = run_frames(1, run_frame, queue);
      if (seconds > longest) longest = seconds;
      usleep(2000);
    } while (!has_reloaded);
    bench_report_figure(longest);
  }
  cl_uint totals[2], value = 0;
  end_script(totals);
  for (cl_uint number = 1; number <= totals[1]; number++)
    totals[0] -= value += LAUNCH_COUNT * number + LAUNCH_COUNT * (LAUNCH_COUNT + 1) / 2;
  bench_send_result(totals, sizeof *totals);
}

/* Measures a read into imported host memory. That memory is not pinned, so a driver may make the read
 * blocking. */
static void measure_lent_read(const size_t *arguments) {
  static cl_uint memory[ITEM_COUNT];
  start_script("slow");
  require_success(tycho_lend(L, memory, "uint", ITEM_COUNT), "cannot lend");
  while (bench_start_next_round()) {
    lua_pushvalue(L, FRAME);
    lua_pushinteger(L, (lua_Integer)arguments[0]);
    lua_pushvalue(L, -3);
    double start = bench_get_time();
    call_script(2, 0);
    poll_scripts();
    bench_report_figure(bench_get_time() - start);
    CHECK(clFinish(queue));
  }
  lua_close(L);
  bench_send_result(memory, sizeof *memory);
}

/* Opens a state, and leaves the function of the scenario `name` of scripts.lua at the stack index FRAME. */
static void load_scenario(const char *name) {
  open_state();
  lua_pushfstring(L, "%s/scripts.lua", getenv("BENCH_SUITE"));
  require_success(luaL_loadfile(L, lua_tostring(L, -1)) == LUA_OK, "no scripts.lua");
  lua_remove(L, 1);
  lua_pushstring(L, name);
  call_script(1, 1);
}

/* Calls the scenario's function, and returns its result. */
static cl_uint step_scenario(void) {
  lua_pushvalue(L, FRAME);
  call_script(0, 1);
  cl_uint result = (cl_uint)lua_tointeger(L, -1);
  lua_pop(L, 1);
  return result;
}

static void end_scenario(cl_uint result) {
  lua_close(L);
  bench_send_result(&result, sizeof result);
}

static void poll_within(double seconds) {
  if (tycho_poll_with_budget(L, seconds) < 0) require_success(false, tycho_last_error(L));
}

/* Must run before the process has loaded a driver. The first frame includes opening the state. The result is
 * what the script computed. */
static void measure_start(const size_t *) {
  cl_uint result = 0;
  while (bench_start_next_round()) {
    double start = bench_get_time(), longest = 0;
    for (load_scenario("start"); !result; start = bench_get_time()) {
      poll_within(0.002);
      result = step_scenario();
      longest = fmax(longest, bench_get_time() - start);
      usleep(2000);
    }
    bench_report_figure(longest);
  }
  end_scenario(result);
}

/* Reports the time by which one poll exceeds its budget, while 10,000 callbacks are due. The result is the
 * number that have run in the end. */
static void measure_budget(const size_t *arguments) {
  double budget = (double)arguments[0] * 1e-6;
  load_scenario("budget");
  while (bench_start_next_round()) {
    step_scenario();
    double start = bench_get_time();
    poll_within(budget);
    bench_report_figure(bench_get_time() - start - budget);
    poll_scripts();
  }
  end_scenario(step_scenario());
}

static cl_uint scope_total;

static void run_one_scope(void) {
  if (!tycho_push_scope(L, NULL) || !tycho_enter_scope(L, -1)) require_success(false, tycho_last_error(L));
  scope_total += step_scenario();
  if (!tycho_leave_scope(L) || !tycho_close_scope(L, -1)) require_success(false, tycho_last_error(L));
  lua_pop(L, 1);
}

static void measure_many_scopes(const size_t *arguments) {
  load_scenario("scope");
  while (bench_start_next_round()) report_growth(arguments[0], run_one_scope);
  end_scenario(scope_total);
}

int main(void) {
  return bench_serve_requests((bench_function[]){{"opening", measure_opening},
                                                 {"callback", measure_callback},
                                                 {"coroutine", measure_coroutine},
                                                 {"garbage", measure_garbage},
                                                 {"many_frames", measure_many_frames},
                                                 {"many_states", measure_many_states},
                                                 {"reloading", measure_reloading},
                                                 {"lent_read", measure_lent_read},
                                                 {"start", measure_start},
                                                 {"budget", measure_budget},
                                                 {"many_scopes", measure_many_scopes},
                                                 {0}});
}
