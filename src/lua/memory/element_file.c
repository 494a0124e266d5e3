#include "lua/memory/element_file.h"

#include <errno.h>
#include <string.h>

#include "base/pixels.h"
#include "command/host_access.h"
#include "command/recording.h"
#include "command/run.h"
#include "lua/bindings.h"
#include "lua/interop/embedder.h"
#include "lua/memory/data.h"
#include "lua/memory/memory.h"
#include "lua/support/options.h"
#include "lua/support/type.h"
#include "os/file.h"

int ty_new_chunk(lua_State *L) {
  ty_push_host_array(L, ty_check_element_type(L, 2), ty_check_size(L, 3, "the count"));
  return 1;
}

static bool starts_with(ty_input_file *input, const char *bytes, size_t size) {
  char byte;
  for (size_t i = 0; i < size; i++)
    if (ty_input_file_read(input, &byte, 1) != 1 || byte != bytes[i]) return false;
  return true;
}

/* Converts packed scalars to elements of `type`, with zeros as padding. */
static void unpack_elements(ty_values source, const ty_type *type, unsigned char *destination) {
  static const size_t source_indices[] = {1, 2, 3, 0};
  bool is_padded = type->count == 3;
  ty_convert_pixels(source, is_padded ? 3 : 1, source_indices, is_padded ? 4 : 1, 1, ty_type_get_base(type),
                    destination);
}

/* Uploads `count` elements of `chunk`. Like any buffer's initial contents, the upload is not recorded. */
static bool upload_chunk(lua_State *L, ty_host_array *chunk, ty_memory *buffer, size_t offset, size_t count) {
  ty_data data = {.form = TY_HOST_ARRAY, .type = buffer->type, .count = count, .host = chunk};
  ty_command command = {.queue = buffer->object.context->queue, .to = {buffer, offset * buffer->type->size}};
  ty_command_set_bytes(&command, ty_get_data_bytes(&data));
  return ty_submit_data(L, &data, &command, ty_run_command, nullptr);
}

int ty_read_elements(lua_State *L) {
  enum { BUFFER = 1, CHUNK, FILE_TYPE, PATH, HEADER };
  const ty_type *file_type = ty_check_type(L, FILE_TYPE);
  const char *path = ty_check_string(L, PATH, "the path"), *header = luaL_checkstring(L, HEADER);
  luaL_argcheck(L, ty_is_on_disk(L, path), PATH, "not on the disk");
  const ty_memory *layout = ty_check_object(L, CHUNK, &ty_host_array_class, "the chunk");
  const ty_type *type = layout->type;
  size_t chunk_length = layout->count, stored_size = type->count * file_type->size;
  bool is_verbatim = ty_type_get_base(type) == file_type && stored_size == type->size;
  unsigned char *packed = lua_newuserdatauv(L, is_verbatim ? 0 : chunk_length * stored_size, 0);
  ty_host_array *chunk = ty_check_object(L, CHUNK, &ty_host_array_class, "the chunk");
  ty_memory *buffer = ty_check_object(L, BUFFER, &ty_buffer_class, "the buffer");
  luaL_argcheck(L, buffer->type == type && chunk_length > 0, CHUNK, "empty, or not of the buffer's type");

  /* The header is compared again, since the file may have been replaced after it was parsed. */
  ty_input_file input;
  bool is_open = ty_input_file_open(&input, path);
  bool is_complete = is_open && starts_with(&input, header, lua_rawlen(L, HEADER)), ok = true;
  for (size_t offset = 0; ok && is_complete && offset < buffer->count; offset += chunk_length) {
    size_t count = ty_min(chunk_length, buffer->count - offset);
    if (!(ok = ty_host_array_acquire(chunk, TY_WRITE))) break;
    is_complete = ty_input_file_read(&input, is_verbatim ? ty_host_array_get_data(chunk) : packed,
                                     count * stored_size) == count * stored_size;
    if (!is_complete) break;
    if (!is_verbatim)
      unpack_elements((ty_values){file_type, packed, count * type->count}, type,
                      ty_host_array_get_data(chunk));
    ok = upload_chunk(L, chunk, buffer, offset, count);
  }
  const char *problem =
      !is_open || !ty_input_file_close(&input) ? strerror(errno) : "it changed while being read";
  ty_raise_unless(L, ok);
  if (!is_complete) ty_raise_error(L, CL_INVALID_VALUE, "cannot read '%s': %s", path, problem);
  ty_mark_new_in_recording(buffer);
  return 0;
}

/* Calls the iterator at `index`, and returns the chunk's bytes without padding, or NULL after the last. */
static const char *get_next_chunk(lua_State *L, int index, size_t *size) {
  lua_pushvalue(L, index);
  lua_call(L, 0, 2);
  ty_host_array *chunk =
      lua_isnil(L, -2) ? nullptr : ty_check_object(L, lua_absindex(L, -2), &ty_host_array_class, "the chunk");
  size_t count = chunk ? ty_min((size_t)lua_tointeger(L, -1), chunk->memory.count) : 0;
  lua_pop(L, 2);
  if (!chunk) return nullptr;
  ty_raise_unless(L, ty_host_array_acquire(chunk, TY_WRITE));
  const ty_type *type = chunk->memory.type;
  size_t stored_size = type->count * ty_type_get_base(type)->size;
  unsigned char *bytes = ty_host_array_get_data(chunk);
  for (size_t i = 1; stored_size != type->size && i < count; i++)
    memmove(bytes + i * stored_size, bytes + i * type->size, stored_size);
  *size = count * stored_size;
  return (const char *)bytes;
}

/* Writes every chunk to a file. Stack index 1 is the ty_output_file, and index 2 is the chunk iterator. */
static int write_chunks(lua_State *L) {
  ty_output_file *output = lua_touserdata(L, 1);
  size_t size;
  for (const char *bytes; (bytes = get_next_chunk(L, 2, &size));)
    if (!ty_output_file_write(output, bytes, size)) break;
  return 0;
}

int ty_write_elements(lua_State *L) {
  enum { PATH = 1, HEADER, ITERATOR };
  const char *path = ty_check_string(L, PATH, "the path"), *header = luaL_checkstring(L, HEADER);
  lua_settop(L, ITERATOR);
  if (!ty_is_on_disk(L, path)) {
    luaL_Buffer contents;
    /* The buffer is grown in advance. Only its first growth can run a finalizer, which could otherwise
     * release a chunk while that chunk is being copied. */
    luaL_buffinitsize(L, &contents, LUAL_BUFFERSIZE + 1);
    size_t size;
    for (const char *bytes; (bytes = get_next_chunk(L, ITERATOR, &size));)
      luaL_addlstring(&contents, bytes, size);
    luaL_pushresult(&contents);
    lua_replace(L, ITERATOR);
    return ty_write_embedder_file(L, path);
  }
  lua_pushvalue(L, lua_upvalueindex(TY_STATE_UPVALUE));
  lua_pushvalue(L, lua_upvalueindex(TY_NAME_UPVALUE));
  lua_pushcclosure(L, write_chunks, 2);
  ty_output_file output;
  if (ty_output_file_open(&output, path)) {
    ty_output_file_write(&output, header, lua_rawlen(L, HEADER));
    lua_pushlightuserdata(L, &output);
    lua_pushvalue(L, ITERATOR);
    if (lua_pcall(L, 2, 0, 0) != LUA_OK) {
      ty_output_file_discard(&output);
      return lua_error(L);
    }
    if (ty_output_file_commit(&output)) return 0;
  }
  ty_raise_error(L, CL_INVALID_VALUE, "cannot write '%s': %s", path, strerror(errno));
}
