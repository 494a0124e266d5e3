/* The Windows console edits lines and keeps their history itself, so the prompt has no editor object. */
#include "cli/editor.h"

const luaL_Reg cli_editor_functions[] = {{}};
