#include "opencl/functions.h"

#include <stdatomic.h>
#include <stdio.h>

#include "os/dynamic_library.h"
#include "os/process_state.h"

#ifdef _WIN32
#define SYSTEM_LOADER "OpenCL.dll"
#define INSTALL_HINT "install the driver for your GPU, which includes the loader"
#else
#define SYSTEM_LOADER "libOpenCL.so.1"
#define INSTALL_HINT                                                                                         \
  "install the loader, and the driver for your GPU or pocl for the CPU "                                     \
  "(on Debian or Ubuntu: sudo apt install ocl-icd-libopencl1 pocl-opencl-icd)"
#endif

ty_opencl_functions ty_cl;
static atomic_bool is_loaded;

typedef struct {
  const char *path;
  ty_error *error;
} load_request;

/* Fills ty_cl from `library`. Returns the name of a function that is missing, or null. */
static const char *fill_table(ty_library *library, typeof(ty_find_function) *find_function) {
  const char *missing_name = nullptr;
#define FIND_OPTIONAL_FUNCTION(name) ty_cl.name = (typeof(name) *)find_function(library, #name);
#define FIND_FUNCTION(name)                                                                                  \
  FIND_OPTIONAL_FUNCTION(name)                                                                               \
  missing_name = ty_cl.name ? missing_name : #name;
  TY_OPENCL_FUNCTIONS(FIND_FUNCTION)
  TY_OPTIONAL_OPENCL_FUNCTIONS(FIND_OPTIONAL_FUNCTION)
  return missing_name;
}

/* Runs under the lock of ty_call_preserving_process_state. */
static void load_functions(void *argument) {
  if (is_loaded) return;
  const load_request *request = argument;
  const char *path = request->path;
  ty_library *library = path ? ty_load_library(path) : ty_load_system_library(SYSTEM_LOADER);
  char reason[512];
  if (library) {
    const char *missing_name = fill_table(library, path ? ty_find_function : ty_find_interposed_function);
    is_loaded = !missing_name;
    if (!missing_name) return;
    snprintf(reason, sizeof reason, "it lacks the OpenCL 1.2 function %s", missing_name);
  } else {
    snprintf(reason, sizeof reason, "%s", ty_get_library_error());
  }
  *request->error = (ty_error){.code = CL_PLATFORM_NOT_FOUND_KHR};
  ty_error_append(request->error, "cannot load the OpenCL loader '%s' (%s); %s", path ? path : SYSTEM_LOADER,
                  reason, path ? "check the option 'opencl_library' of tycho_open" : INSTALL_HINT);
}

bool ty_load_opencl(const char *path, ty_error *error) {
  if (!is_loaded) ty_call_preserving_process_state(load_functions, &(load_request){path, error});
  return is_loaded;
}
