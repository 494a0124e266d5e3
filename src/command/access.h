/* The byte ranges that a command reads and writes. */
#ifndef TY_COMMAND_ACCESS_H
#define TY_COMMAND_ACCESS_H

#include "command/command.h"
#include "memory/buffer.h"

/* One access of a command to a memory object. */
typedef struct {
  ty_memory *memory;
  ty_byte_range range;    /* relative to the root */
  bool is_full_overwrite; /* the command writes all of the root without reading it */
  bool is_shared_peer;    /* listed only because it shares memory with the previous access */
} ty_memory_access;

typedef struct {
  size_t count;
  bool has_shared_peers;
  const ty_staging *staging; /* that of any staging buffer among a launch's arguments, or null */
  ty_memory_access items[2 * TY_MAX_PARAMS];
} ty_memory_accesses;

void ty_list_accesses(const ty_command *command, ty_memory_accesses *accesses);
/* References the shared peers in `accesses`, or unreferences them if `should_ref` is false. A host array does
 * not keep its shared buffer alive, and a write observer may drop that buffer's last reference. */
void ty_ref_shared_peers(const ty_memory_accesses *accesses, bool should_ref);

/* Tells the observers of the memory that `command` writes, before it runs or, with `is_recorded`, is
 * recorded. */
[[nodiscard]] static inline bool
ty_notify_before_command(const ty_command *command, const ty_memory_accesses *accesses, bool is_recorded) {
  for (size_t i = 0; i < accesses->count && command->kind != TY_REALLOCATE; i++) {
    ty_memory *root = accesses->items[i].memory->root;
    ty_byte_range range = accesses->items[i].range;
    if (range.is_write && root->observer &&
        !root->observer->before_command(root, range, command->queue, is_recorded))
      return false;
  }
  return true;
}

#endif
