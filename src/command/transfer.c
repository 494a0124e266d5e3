#include "command/transfer.h"

#include <string.h>

#include "base/bytes.h"
#include "command/run.h"
#include "command/submit.h"
#include "memory/buffer.h"
#include "memory/image.h"
#include "os/parallel_copy.h"
#include "runtime/queue_flush.h"

static constexpr size_t UPLOAD_CHUNK_BYTES = 16 * TY_MIB;
static constexpr size_t MIN_DIRECT_UPLOAD_BYTES = 256 * TY_KIB;
static constexpr size_t FILL_PREFIX_BYTES = 256 * TY_KIB;

static ty_host_array *allocate_staging(const ty_command *command, size_t bytes) {
  return ty_host_array_new(command->queue->object.context, ty_get_builtin_type(TY_UCHAR, 1), bytes);
}

/* Submits `command` as a copy from `staging`, and consumes the caller's reference to `staging`. */
static bool submit_from_staging(ty_command *command, ty_host_array *staging, ty_submitter *submit,
                                ty_event **event) {
  command->kind = TY_COPY;
  command->from = (ty_location){.memory = &staging->memory};
  bool ok = submit(command, event);
  ty_unref(staging);
  return ok;
}

static bool is_power_of_two(size_t n) { return (n & (n - 1)) == 0; }

/* Returns the size of an equivalent pattern that clEnqueueFillBuffer accepts, or 0 if there is none. Drivers
 * accept only small powers of two, and are fastest with four bytes. */
static size_t get_driver_pattern_size(const unsigned char *pattern, size_t size, size_t start, size_t bytes) {
  size_t period = 1;
  while (period < size && period <= TY_MAX_PATTERN_BYTES &&
         (size % period || memcmp(pattern, pattern + period, size - period) != 0))
    period *= 2;
  period = ty_min(period, size);
  if (period > TY_MAX_PATTERN_BYTES || !is_power_of_two(period) || start % period) return 0;
  return period < 4 && start % 4 == 0 && bytes % 4 == 0 ? 4 : period;
}

/* Uploads a prefix filled with `pattern`, then doubles the filled range with copies on the device. */
static bool fill_by_copies(ty_command *command, size_t bytes, const void *pattern, size_t pattern_size,
                           ty_event **event) {
  size_t done_bytes = ty_min(bytes, ty_round_up(FILL_PREFIX_BYTES, ty_max(pattern_size, 1)));
  ty_host_array *prefix = allocate_staging(command, done_bytes);
  if (!prefix) return false;
  memcpy(ty_host_array_get_data(prefix), pattern, pattern_size);
  ty_repeat_pattern(ty_host_array_get_data(prefix), pattern_size, done_bytes);
  ty_command_set_bytes(command, done_bytes);
  if (!submit_from_staging(command, prefix, ty_submit_command, done_bytes == bytes ? event : nullptr))
    return false;
  command->from = command->to;
  while (done_bytes < bytes) {
    command->to.offset = command->from.offset + done_bytes;
    ty_command_set_bytes(command, ty_min(done_bytes, bytes - done_bytes));
    done_bytes += command->region[0];
    if (!ty_submit_command(command, done_bytes == bytes ? event : nullptr)) return false;
  }
  return true;
}

bool ty_submit_fill(ty_command *command, size_t bytes, const void *pattern, size_t pattern_size,
                    ty_event **event) {
  size_t start = command->to.memory->offset + command->to.offset;
  size_t size = get_driver_pattern_size(pattern, pattern_size, start, bytes);
  if (!size && bytes) return fill_by_copies(command, bytes, pattern, pattern_size, event);
  command->kind = TY_FILL;
  command->pattern_size = size;
  for (size_t i = 0; i < size; i++) command->pattern[i] = ((const unsigned char *)pattern)[i % pattern_size];
  ty_command_set_bytes(command, bytes);
  return ty_submit_command(command, event);
}

static size_t get_row_offset(const ty_command *command, const ty_location *location, size_t row) {
  const size_t *region = command->region;
  size_t start = location->memory->offset + location->offset;
  if (!location->pitch[0]) return start + row * region[0];
  return start + row / region[1] * location->pitch[1] + row % region[1] * location->pitch[0];
}

/* The source rows and the target rows both have increasing offsets, so one merge pass finds any overlap. */
static bool rows_overlap(const ty_command *command) {
  size_t row_count = command->region[1] * command->region[2], width = command->region[0];
  for (size_t from = 0, to = 0; from < row_count && to < row_count;) {
    size_t a = get_row_offset(command, &command->from, from), b = get_row_offset(command, &command->to, to);
    if (a < b + width && b < a + width) return true;
    if (a < b)
      from++;
    else
      to++;
  }
  return false;
}

static bool image_regions_overlap(const ty_command *command) {
  const size_t *a = command->from.origin, *b = command->to.origin;
  for (size_t d = 0; d < 3; d++)
    if (a[d] >= b[d] + command->region[d] || b[d] >= a[d] + command->region[d]) return false;
  return true;
}

/* Splits a copy into two, through `temporary`, and consumes the reference to `temporary`. That is null if its
 * allocation failed. */
static bool copy_through_temporary(void *temporary, ty_command *command, ty_event **event) {
  if (!temporary) return false;
  ty_command second_copy = *command;
  /* In a copy between a buffer and an image, the command on the buffer's side has its region in bytes, not
   * pixels. */
  if (command->from.memory->object.object_class != command->to.memory->object.object_class)
    ty_command_set_bytes(command->from.memory->object.object_class == &ty_buffer_class ? command
                                                                                       : &second_copy,
                         ty_command_get_bytes(command));
  command->to = second_copy.from = (ty_location){.memory = temporary};
  bool ok = ty_submit_command(command, nullptr) && ty_submit_command(&second_copy, event);
  ty_unref(temporary);
  return ok;
}

static bool is_1d_image_array_and_buffer(const ty_memory *image, const ty_memory *buffer) {
  return ty_is_image(image) && buffer->object.object_class == &ty_buffer_class &&
         ((const ty_image *)image)->kind == CL_MEM_OBJECT_IMAGE1D_ARRAY;
}

bool ty_submit_copy(ty_command *command, ty_event **event) {
  const ty_memory *from = command->from.memory->root, *to = command->to.memory->root;
  size_t bytes = ty_command_get_bytes(command);
  command->kind = TY_COPY;
  if (command->queue->device->quirks.copies_first_layer_only &&
      (is_1d_image_array_and_buffer(from, to) || is_1d_image_array_and_buffer(to, from)))
    return copy_through_temporary(allocate_staging(command, bytes), command, event);
  if ((from != to && from->shared_peer != to) || bytes == 0) return ty_submit_command(command, event);
  if (ty_is_image(from) ? image_regions_overlap(command) : rows_overlap(command))
    return ty_fail(from->object.runtime, CL_MEM_COPY_OVERLAP, "the source and the target overlap");
  if (from != to || !(command->from.pitch[0] || command->to.pitch[0]))
    return ty_submit_command(command, event);
  /* Within one buffer, drivers reject rectangles of different pitches, and report overlap for some that only
   * interleave. */
  const ty_type *byte = ty_get_builtin_type(TY_UCHAR, 1);
  return copy_through_temporary(ty_buffer_new(from->object.context, byte, bytes, TY_READ_WRITE, false),
                                command, event);
}

/* On an idle CPU device, waiting for the driver to copy the caller's bytes takes no longer than copying them
 * to a staging array. */
static bool can_upload_directly(const ty_command *command, size_t bytes) {
  ty_context *context = command->queue->object.context;
  if (bytes < MIN_DIRECT_UPLOAD_BYTES || !ty_is_cpu(command->queue->device) || command->after_count ||
      ty_get_recording(context) || ty_has_deferred_commands(context))
    return false;
  TY_LIST_FOR_EACH(link, &context->queues) {
    if (!ty_queue_is_empty(TY_CONTAINER_OF(link, ty_queue, link))) return false;
  }
  return true;
}

static bool upload_directly(ty_command *command, const void *bytes, size_t size, ty_event **event) {
  ty_host_array *source = ty_host_array_wrap(command->queue->object.context, ty_get_builtin_type(TY_UCHAR, 1),
                                             size, (void *)bytes);
  if (!source) return false;
  bool ok = submit_from_staging(command, source, ty_run_command, event);
  ty_queue_drain(command->queue);
  return ok;
}

/* Uploading in chunks lets the device transfer one chunk while the host stages the next. */
static bool upload_in_chunks(ty_command *command, const char *bytes, size_t size, ty_submitter *submit,
                             ty_event **event) {
  ty_command chunk = *command;
  for (size_t done_bytes = 0; done_bytes < size; done_bytes += chunk.region[0]) {
    ty_command_set_bytes(&chunk, ty_min(UPLOAD_CHUNK_BYTES, size - done_bytes));
    chunk.to.offset = command->to.offset + done_bytes;
    ty_host_array *staging = allocate_staging(command, chunk.region[0]);
    if (!staging) return false;
    ty_copy_in_parallel(ty_host_array_get_data(staging), bytes + done_bytes, chunk.region[0]);
    if (!submit_from_staging(&chunk, staging, submit, nullptr) || !ty_queue_flush(command->queue))
      return false;
  }
  command->kind = TY_MARKER;
  return !event || submit(command, event);
}

bool ty_submit_upload(ty_command *command, const void *bytes, ty_submitter *submit, ty_event **event) {
  size_t size = ty_command_get_bytes(command);
  if (can_upload_directly(command, size)) return upload_directly(command, bytes, size, event);
  if (size > UPLOAD_CHUNK_BYTES && command->to.memory->object.object_class == &ty_buffer_class &&
      !command->to.pitch[0])
    return upload_in_chunks(command, bytes, size, submit, event);
  ty_host_array *staging = allocate_staging(command, size);
  if (!staging) return false;
  ty_copy_in_parallel(ty_host_array_get_data(staging), bytes, size);
  return submit_from_staging(command, staging, submit, event);
}
