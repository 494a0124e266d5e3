#ifndef TY_COMMAND_SUBSYSTEM_H
#define TY_COMMAND_SUBSYSTEM_H

#include "runtime/subsystem.h"

extern const ty_subsystem ty_command_subsystem;

#endif
