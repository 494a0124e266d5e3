/* Binds libedit for the interactive prompt. Lua code implements completion and the history file. */
#include "cli/editor.h"

#include <histedit.h>

#include "cli/object.h"
#include "os/executable/process.h"

#define EDITOR_TYPE_NAME "tycho editor"
enum { MAX_HISTORY_LINES = 1000, PROMPT_ARGUMENT = 2, COMPLETER_ARGUMENT = 3 };

typedef struct {
  EditLine *edit_line;
  History *history;
  lua_State
      *calling_state; /* the state that is in read_line; libedit's callbacks use that call's arguments */
} line_editor;

static lua_State *get_calling_state(EditLine *edit_line) {
  void *editor;
  el_get(edit_line, EL_CLIENTDATA, &editor);
  return ((line_editor *)editor)->calling_state;
}

static const char *get_prompt(EditLine *edit_line) {
  return lua_tostring(get_calling_state(edit_line), PROMPT_ARGUMENT);
}

static int call_completer(lua_State *L) {
  const LineInfo *info = lua_touserdata(L, 2);
  lua_settop(L, 1);
  lua_pushlstring(L, info->buffer, (size_t)(info->cursor - info->buffer));
  lua_call(L, 1, 2);
  return 2;
}

/* Calls the completer in protected mode, since a Lua error must not unwind through libedit. */
static unsigned char complete_input(EditLine *edit_line, wint_t) {
  lua_State *L = get_calling_state(edit_line);
  int top = lua_gettop(L);
  lua_pushcfunction(L, call_completer);
  lua_pushvalue(L, COMPLETER_ARGUMENT);
  lua_pushlightuserdata(L, (void *)el_line(edit_line));
  unsigned char result = CC_ERROR;
  if (lua_pcall(L, 2, 2, 0) == LUA_OK && lua_type(L, -2) == LUA_TSTRING) {
    el_insertstr(edit_line, lua_tostring(L, -2));
    bool has_choices = lua_type(L, -1) == LUA_TSTRING;
    if (has_choices) printf("\n%s\n", lua_tostring(L, -1));
    result = has_choices ? CC_REDISPLAY : CC_REFRESH;
  }
  lua_settop(L, top);
  return result;
}

static line_editor *check_editor(lua_State *L) {
  line_editor *editor = luaL_checkudata(L, 1, EDITOR_TYPE_NAME);
  luaL_argcheck(L, editor->edit_line, 1, "the editor is closed");
  return editor;
}

static int read_line(lua_State *L) {
  line_editor *editor = check_editor(L);
  luaL_checkstring(L, PROMPT_ARGUMENT);
  luaL_checktype(L, COMPLETER_ARGUMENT, LUA_TFUNCTION);
  editor->calling_state = L;
  int count;
  const char *text = el_gets(editor->edit_line, &count);
  lua_pushstring(L, count > 0 ? text : nullptr);
  return 1;
}

static int add_history(lua_State *L) {
  HistEvent event;
  history(check_editor(L)->history, &event, H_ENTER, luaL_checkstring(L, 2));
  return 0;
}

static int close_editor(lua_State *L) {
  line_editor *editor = luaL_checkudata(L, 1, EDITOR_TYPE_NAME);
  if (editor->edit_line) el_end(editor->edit_line);
  if (editor->history) history_end(editor->history);
  *editor = (line_editor){};
  return 0;
}

static void configure_editor(line_editor *editor) {
  HistEvent event;
  history(editor->history, &event, H_SETSIZE, MAX_HISTORY_LINES);
  history(editor->history, &event, H_SETUNIQUE, 1);
  el_set(editor->edit_line, EL_CLIENTDATA, editor);
  el_set(editor->edit_line, EL_EDITOR, "emacs");
  el_set(editor->edit_line, EL_SIGNAL, 1);
  el_set(editor->edit_line, EL_PROMPT, get_prompt);
  el_set(editor->edit_line, EL_HIST, history, editor->history);
  /* el_set, unlike el_wset, leaks its copies of the two strings. */
  el_wset(editor->edit_line, EL_ADDFN, L"tycho-complete", L"Complete a name", complete_input);
  el_set(editor->edit_line, EL_BIND, "^I", "tycho-complete", nullptr);
  el_set(editor->edit_line, EL_BIND, "^R", "em-inc-search-prev", nullptr);
  el_set(editor->edit_line, EL_BIND, "^W", "ed-delete-prev-word", nullptr);
  el_set(editor->edit_line, EL_BIND, "\\e[3~", "ed-delete-next-char", nullptr);
  el_source(editor->edit_line, nullptr);
}

static int new_editor(lua_State *L) {
  static const luaL_Reg methods[] = {{"read", read_line},
                                     {"add_history", add_history},
                                     {"__close", close_editor},
                                     {"__gc", close_editor},
                                     {}};
  line_editor *editor = cli_push_object(L, EDITOR_TYPE_NAME, sizeof *editor, methods);
  /* In the C locale, libedit discards characters that are not ASCII. */
  ty_use_locale_encoding();
  editor->history = history_init();
  editor->edit_line = editor->history ? el_init("tycho", stdin, stdout, stderr) : nullptr;
  if (!editor->edit_line) return luaL_error(L, "not enough memory");
  configure_editor(editor);
  return 1;
}

const luaL_Reg cli_editor_functions[] = {{"new_editor", new_editor}, {}};
