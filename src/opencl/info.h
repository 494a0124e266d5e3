#ifndef TY_OPENCL_INFO_H
#define TY_OPENCL_INFO_H

#include "base/enum.h"
#include "opencl/functions.h"

typedef enum : uint8_t {
  TY_INFO_NUMBER, /* an unsigned integer of 4 or 8 bytes */
  TY_INFO_BOOLEAN,
  TY_INFO_TEXT,
  TY_INFO_WORDS, /* text, split at spaces and semicolons */
  TY_INFO_SIZES,
  TY_INFO_ENUM,
  TY_INFO_ENUMS,
  TY_INFO_FLAGS,
  TY_INFO_FIRST_FLAG,
} ty_info_format;

typedef struct {
  const char *name;
  cl_uint query;
  ty_info_format format;
  const ty_enum *names;
} ty_property;

/* The object that a clGet*Info call queries. Only build, work-group and parameter queries use more than
 * `handle`. */
typedef struct {
  void *handle;
  cl_device_id device;
  cl_uint param_index;
} ty_info_subject;

/* One clGet*Info function, and the properties that it can query. */
typedef struct {
  cl_int (*query)(const ty_info_subject *subject, cl_uint query, size_t size, void *value,
                  size_t *result_size);
  const ty_property *properties; /* ends with a null name */
} ty_info_source;

extern const ty_info_source ty_platform_info, ty_device_info, ty_context_info, ty_command_queue_info,
    ty_memory_info, ty_image_info, ty_sampler_info, ty_program_info, ty_build_info, ty_kernel_info,
    ty_group_info, ty_param_info;
extern const ty_enum ty_device_types[], ty_address_modes[], ty_filter_modes[];

#endif
