/* The part of the shim that imitates the limits of other drivers. */
#ifndef SPEC_MOCK_H
#define SPEC_MOCK_H

#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif
#include <CL/cl.h>

/* Applies `settings`, such as "gpu,kernel_group_size=64". Returns false if a name is unknown. */
[[nodiscard]] bool configure_mock(const char *settings);

/* Returns the mock of the OpenCL function `name`, or the driver's function if it has none. */
void *find_mocked_function(const char *name);

#endif
