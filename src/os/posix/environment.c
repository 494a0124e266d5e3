#include "os/environment.h"

#include <stdlib.h>

const char *ty_get_environment_variable(const char *name) { return getenv(name); }
