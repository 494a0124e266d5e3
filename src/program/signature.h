/* The parameters of a kernel, and the results of its source analysis. */
#ifndef TY_PROGRAM_SIGNATURE_H
#define TY_PROGRAM_SIGNATURE_H

#include <string.h>

#include "memory/memory.h"

enum { TY_MAX_PARAMS = 256 };

typedef enum {
  TY_VALUE_PARAM,
  TY_BUFFER_PARAM,
  TY_LOCAL_PARAM,
  TY_IMAGE_PARAM,
  TY_SAMPLER_PARAM
} ty_param_kind;

typedef struct {
  char *name, *type_name;
  ty_param_kind kind;
  const ty_type *type; /* the type of the value, or of the pointee; null for void */
  ty_access access;
  bool is_constant; /* in the constant address space */
  cl_mem_object_type image_kind;
  size_t offset, size; /* the byte range of the argument in an argument block */
} ty_param;

typedef enum {
  TY_SPLITTABLE,    /* it calls only get_global_id, so a launch may be split into parts */
  TY_SINGLE_LAUNCH, /* it accepts any group size, but a launch cannot be split */
  TY_NEEDS_GROUP    /* the script must choose the group size */
} ty_grouping;

typedef struct ty_kernel_instance ty_kernel_instance;
typedef struct ty_bounds ty_bounds;

typedef struct {
  char *name;
  char *symbol;        /* the kernel's name in the compiled program */
  char *error_message; /* the reason why the kernel cannot be used, or null */
  ty_grouping grouping;
  /* True for library kernels, which receive the root buffer of a view, and its offset as another argument. */
  bool takes_root_buffers;
  ty_param *params;
  size_t param_count;
  size_t argument_block_size;
  ty_bounds *bounds;                   /* null if the kernel has no access to check */
  size_t accepted_launch_size;         /* the size of each instance's `accepted_launch` */
  ty_kernel_instance *shared_instance; /* created on first use */
} ty_signature;

/* Appends `param`, with copies of its strings, and computes its `offset` and `size`. */
[[nodiscard]] bool ty_signature_add(ty_runtime *runtime, ty_signature *signature, ty_param param);
void ty_signature_free(ty_signature *signature);

static inline bool ty_takes_object(const ty_param *param) {
  return param->kind != TY_VALUE_PARAM && param->kind != TY_LOCAL_PARAM;
}

static inline void *ty_get_argument_object(const ty_param *param, const unsigned char *argument_block) {
  void *object;
  memcpy(&object, argument_block + param->offset, sizeof object);
  return object;
}

/* Returns the index of parameter `name`, or `param_count` if there is none. */
size_t ty_find_param(const ty_signature *signature, const char *name);

#endif
