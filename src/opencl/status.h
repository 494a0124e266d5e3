#ifndef TY_OPENCL_STATUS_H
#define TY_OPENCL_STATUS_H

#include "opencl/functions.h"

/* The status of a wait that Ctrl-C ended. No OpenCL status is positive. */
enum { TY_INTERRUPTED = 1 };

/* Returns the name of the OpenCL constant, or "CL_UNKNOWN_ERROR". */
const char *ty_get_status_name(cl_int status);

#endif
