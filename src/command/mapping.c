#include "command/mapping.h"

#include "command/run.h"

static void unmap_buffer(ty_host_array *host) {
  ty_memory *buffer = host->mapped_buffer;
  ty_command command = {
      .kind = TY_UNMAP, .queue = host->queue, .from = {&host->memory}, .to = {buffer}, .is_internal = true};
  command.region[0] = ty_memory_get_bytes(buffer);
  if (ty_memory_get_bytes(&host->memory) > 0) (void)ty_run_command(&command, nullptr);
  TY_ASSERT(buffer->mapping_count > 0 && buffer->pin_count >= buffer->mapping_count);
  if (--buffer->mapping_count == 0) buffer->is_mapped_for_writing = false;
  host->mapped_buffer = nullptr;
  ty_memory_unpin(buffer);
  ty_unref(buffer);
}

ty_host_array *ty_map_buffer(ty_memory *buffer, size_t offset, size_t count, ty_access access,
                             ty_command *command, ty_event **event) {
  static unsigned char empty_mapping_byte;
  ty_host_array *host =
      ty_host_array_wrap(buffer->object.context, buffer->type, count, count ? nullptr : &empty_mapping_byte);
  if (!host) return nullptr;
  host->memory.access = access;
  command->kind = TY_MAP;
  command->from = (ty_location){.memory = buffer, .offset = offset * buffer->type->size};
  command->to = (ty_location){.memory = &host->memory};
  ty_command_set_bytes(command, ty_memory_get_bytes(&host->memory));
  if (!ty_run_command(command, event)) return ty_unref_on_failure(false, host);

  ty_memory *root = ty_ref(buffer->root);
  root->pin_count++;
  root->mapping_count++;
  root->is_mapped_for_writing = access & TY_WRITE;
  host->mapped_buffer = root;
  host->unmap = unmap_buffer;
  host->queue = ty_ref(command->queue);
  host->memory.object.closes_with_handle = true;
  return host;
}
