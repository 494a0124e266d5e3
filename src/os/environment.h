#ifndef TY_OS_ENVIRONMENT_H
#define TY_OS_ENVIRONMENT_H

/* Returns the variable's UTF-8 value, or null if it is unset. The value is valid until the next call. */
const char *ty_get_environment_variable(const char *name);

#endif
