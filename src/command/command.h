/* A command is plain data, so that the same value can be issued, deferred or recorded. */
#ifndef TY_COMMAND_COMMAND_H
#define TY_COMMAND_COMMAND_H

#include "command/state.h"
#include "memory/image.h"
#include "program/kernel.h"
#include "program/launch_plan.h"
#include "runtime/event.h"

typedef enum : uint8_t {
  TY_MARKER, /* if `to` is set, also follows the earlier commands on that memory */
  TY_BARRIER,
  TY_LAUNCH,
  TY_COPY, /* between buffers, images and host arrays, except between two host arrays */
  TY_FILL,
  TY_MAP,        /* from a buffer to its mapping */
  TY_UNMAP,      /* from a mapping to its buffer */
  TY_REALLOCATE, /* a copy after which the two buffers swap blocks */
} ty_command_kind;

typedef struct {
  ty_memory *memory;
  size_t offset;    /* bytes into a buffer or host array */
  size_t pitch[2];  /* the bytes per row and per slice; 0 if the data is packed */
  size_t origin[3]; /* in pixels, for an image */
} ty_location;

enum { TY_MAX_PATTERN_BYTES = 128 };

typedef struct ty_command {
  ty_command_kind kind;
  bool is_internal; /* created by the core, so not validated and not preceded by pending updates */
  bool is_blocking; /* the caller waits for the command, so deferring it would be a deadlock */
  ty_queue *queue;
  bool has_explicit_queue; /* the script chose `queue`, so a replay does not substitute another */
  ty_event **after;
  size_t after_count;
  union {
    struct {
      ty_location from, to;
      size_t region[3]; /* pixels if either side is an image; else bytes, rows and slices */
      size_t pattern_size;
      alignas(16) unsigned char pattern[TY_MAX_PATTERN_BYTES];
    };
    struct {
      ty_kernel *kernel;
      const unsigned char *arguments; /* an argument block, or null for the kernel's bound arguments */
      ty_launch_range range;
      char script_location[48]; /* the file and line that the profiler adds to the name of an array kernel */
    };
  };
} ty_command;

static inline void ty_command_set_bytes(ty_command *command, size_t bytes) {
  command->region[0] = bytes;
  command->region[1] = command->region[2] = 1;
}
/* These return the number of bytes that a transfer moves in each row, and in total. */
size_t ty_command_get_row_bytes(const ty_command *command);
size_t ty_command_get_bytes(const ty_command *command);

/* Returns a heap copy of `command` that references its queue, events, and kernel or memory. */
ty_command *ty_command_clone(const ty_command *command);
void ty_command_free(ty_command *command);

/* Returns the distance in bytes from the first byte that the transfer accesses at `location` to just past the
 * last. */
size_t ty_location_get_extent(const ty_command *command, const ty_location *location);

static inline bool ty_location_is_image(const ty_location *location) {
  return location->memory && ty_is_image(location->memory);
}

#endif
