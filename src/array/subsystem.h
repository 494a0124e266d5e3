#ifndef TY_ARRAY_SUBSYSTEM_H
#define TY_ARRAY_SUBSYSTEM_H

#include "runtime/subsystem.h"

extern const ty_subsystem ty_array_subsystem;

#endif
