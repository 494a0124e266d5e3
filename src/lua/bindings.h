/* Declares what module.c registers: the userdata types, and the functions that each file adds to
 * "tycho.core". */
#ifndef TY_LUA_BINDINGS_H
#define TY_LUA_BINDINGS_H

#include "lua/support/handle.h"

extern const ty_binding ty_platform_binding, ty_device_binding, ty_context_binding, ty_queue_binding,
    ty_event_binding, ty_build_binding, ty_signature_builder_binding, ty_program_binding, ty_kernel_binding,
    ty_buffer_binding, ty_host_array_binding, ty_image_binding, ty_sampler_binding, ty_recording_binding;

extern const luaL_Reg ty_device_helpers[], ty_context_helpers[], ty_event_helpers[], ty_build_helpers[],
    ty_program_helpers[], ty_kernel_helpers[], ty_recording_helpers[], ty_profile_helpers[],
    ty_system_helpers[], ty_image_file_helpers[], ty_image_helpers[], ty_workbench_helpers[];

#endif
