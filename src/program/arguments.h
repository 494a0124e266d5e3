/* Checks a launch's arguments, and passes them to the driver. */
#ifndef TY_PROGRAM_ARGUMENTS_H
#define TY_PROGRAM_ARGUMENTS_H

#include "program/kernel.h"

/* Checks that `object`, which may be null, is valid for parameter `index` of `kernel`. */
[[nodiscard]] bool ty_check_argument(const ty_kernel *kernel, size_t index, const ty_object *object);
/* Checks the arguments and plans the launch. If `explicit_arguments` is null, the bound arguments are used.
 */
[[nodiscard]] bool ty_check_launch(ty_kernel *kernel, const unsigned char *explicit_arguments,
                                   const ty_device_limits *device, const ty_launch_range *range);
/* Calls clSetKernelArg for each argument that differs from the previous launch. If `arguments` is null, the
 * bound arguments are used. */
[[nodiscard]] bool ty_apply_arguments(ty_kernel *kernel, const unsigned char *arguments);

#endif
