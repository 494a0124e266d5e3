#ifndef TY_CLI_EDITOR_H
#define TY_CLI_EDITOR_H

#include <lauxlib.h>

/* Functions of tycho.cli.Host, which lua/meta/host.lua documents. */
extern const luaL_Reg cli_editor_functions[];

#endif
