#include "command/access.h"

static void add_access(ty_memory_accesses *accesses, ty_memory *memory, ty_byte_range range,
                       bool is_full_overwrite) {
  TY_ASSERT(accesses->count + 2 <= TY_ARRAY_LENGTH(accesses->items));
  accesses->items[accesses->count++] = (ty_memory_access){memory, range, is_full_overwrite, false};
  ty_memory *peer = memory->root->shared_peer;
  accesses->has_shared_peers |= peer != nullptr;
  if (peer) accesses->items[accesses->count++] = (ty_memory_access){peer, range, false, true};
}

static void add_location_access(ty_memory_accesses *accesses, const ty_command *command,
                                const ty_location *location, bool is_write, bool discards_contents) {
  ty_memory *memory = location->memory;
  if (!memory) return;
  size_t begin = memory->offset + location->offset;
  ty_byte_range range = {begin, begin + ty_location_get_extent(command, location), is_write};
  /* These commands count as accesses to the whole root. In particular, OpenCL forbids commands on any part of
   * a buffer while another part is mapped. */
  if (ty_location_is_image(location) || command->kind == TY_REALLOCATE || command->kind == TY_MAP ||
      command->kind == TY_UNMAP)
    range = (ty_byte_range){0, SIZE_MAX, is_write};
  add_access(accesses, memory, range,
             discards_contents && ty_command_get_bytes(command) == ty_memory_get_bytes(memory->root));
}

static void add_argument_accesses(ty_memory_accesses *accesses, const ty_command *launch) {
  const ty_signature *signature = launch->kernel->instance->signature;
  const unsigned char *arguments = launch->arguments ? launch->arguments : launch->kernel->bound_arguments;
  for (size_t i = 0; i < signature->param_count; i++) {
    const ty_param *param = &signature->params[i];
    if (param->kind != TY_BUFFER_PARAM && param->kind != TY_IMAGE_PARAM) continue;
    ty_memory *memory = ty_get_argument_object(param, arguments);
    if (!memory) continue;
    if (param->kind == TY_BUFFER_PARAM && ((ty_buffer *)memory)->staging)
      accesses->staging = ((ty_buffer *)memory)->staging;
    bool is_write = (param->access & TY_WRITE) && memory->access != TY_READ;
    /* For a root buffer the range is unbounded, because the buffer may grow before a deferred launch is
     * issued. */
    size_t end = memory->root == memory ? SIZE_MAX : memory->offset + ty_memory_get_bytes(memory);
    add_access(accesses, memory, (ty_byte_range){memory->offset, end, is_write}, false);
  }
}

void ty_ref_shared_peers(const ty_memory_accesses *accesses, bool should_ref) {
  for (size_t i = 0; i < accesses->count; i++) {
    if (!accesses->items[i].is_shared_peer) continue;
    if (should_ref)
      ty_ref(accesses->items[i].memory);
    else
      ty_unref(accesses->items[i].memory);
  }
}

void ty_list_accesses(const ty_command *command, ty_memory_accesses *accesses) {
  accesses->count = 0;
  accesses->has_shared_peers = false;
  accesses->staging = nullptr;
  ty_command_kind kind = command->kind;
  if (kind == TY_LAUNCH) {
    add_argument_accesses(accesses, command);
    return;
  }
  bool writes_source =
      kind == TY_REALLOCATE || kind == TY_UNMAP || (kind == TY_MAP && command->to.memory->access & TY_WRITE);
  add_location_access(accesses, command, &command->from, writes_source, false);
  add_location_access(accesses, command, &command->to, kind != TY_MARKER, kind == TY_COPY || kind == TY_FILL);
}
