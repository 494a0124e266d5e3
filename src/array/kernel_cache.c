#include "array/kernel_cache.h"

#include <stdlib.h>
#include <string.h>

#include "array/state.h"

enum { MAX_ENTRY_COUNT = 256, MAX_KERNEL_COUNT = 8, KEY_PART_COUNT = 3 };

/* The context lists its entries in order of use, with the most recent first. */
typedef struct {
  ty_cached_program cached;
  ty_link link;
  ty_kernel *kernels[MAX_KERNEL_COUNT];
  size_t kernel_count, part_sizes[KEY_PART_COUNT];
  const ty_device_limits *device;
  unsigned char key[]; /* The parts of the key, concatenated. */
} cache_entry;

typedef struct {
  const void *data[KEY_PART_COUNT];
  size_t sizes[KEY_PART_COUNT];
} key_parts;

static key_parts list_key_parts(const ty_kernel_key *key) {
  return (key_parts){{key->fusion->instructions, &key->indexing->key, key->specialization},
                     {key->fusion->instruction_count * sizeof(ty_instruction),
                      ty_indexing_get_key_size(key->indexing), key->specialization_size}};
}

static bool has_key(const cache_entry *entry, const key_parts *parts) {
  bool is_equal = memcmp(entry->part_sizes, parts->sizes, sizeof parts->sizes) == 0;
  for (size_t i = 0, offset = 0; is_equal && i < KEY_PART_COUNT; offset += parts->sizes[i++])
    is_equal = memcmp(entry->key + offset, parts->data[i], parts->sizes[i]) == 0;
  return is_equal;
}

const ty_cached_program *ty_kernel_cache_find(const ty_context *context, const ty_kernel_key *key) {
  ty_link *programs = &ty_get_array_state(context)->cached_programs;
  key_parts parts = list_key_parts(key);
  TY_LIST_FOR_EACH(link_node, programs) {
    const cache_entry *entry = TY_CONTAINER_OF(link_node, cache_entry, link);
    if (entry->device != key->device || !has_key(entry, &parts)) continue;
    ty_list_remove(link_node);
    ty_list_append(programs->next, link_node);
    return &entry->cached;
  }
  return nullptr;
}

ty_kernel *ty_cached_program_find_kernel(const ty_cached_program *program, const char *name) {
  const cache_entry *entry = (const cache_entry *)program;
  for (size_t i = 0; i < entry->kernel_count; i++)
    if (strcmp(entry->kernels[i]->instance->signature->name, name) == 0) return entry->kernels[i];
  ty_set_error(program->program->object.runtime, CL_INVALID_KERNEL_NAME, "no kernel '%.100s'", name);
  return nullptr;
}

static void remove_entry(cache_entry *entry) {
  ty_list_remove(&entry->link);
  for (size_t i = 0; i < entry->kernel_count; i++) ty_unref(entry->kernels[i]);
  ty_unref(entry->cached.program);
  free(entry);
}

static void trim_cache(ty_context *context, size_t max_count) {
  size_t entry_count = 0;
  TY_LIST_FOR_EACH(link_node, &ty_get_array_state(context)->cached_programs) {
    if (++entry_count > max_count) remove_entry(TY_CONTAINER_OF(link_node, cache_entry, link));
  }
}

void ty_kernel_cache_clear(ty_context *context) { trim_cache(context, 0); }

static bool create_kernels(cache_entry *entry) {
  const ty_build *build = entry->cached.program->build;
  for (size_t i = 0; i < ty_min(build->signature_count, MAX_KERNEL_COUNT); i++) {
    build->signatures[i].takes_root_buffers = true;
    entry->kernels[i] = ty_kernel_new(entry->cached.program, build->signatures[i].name);
    if (!entry->kernels[i]) return false;
    entry->kernel_count++;
  }
  return true;
}

bool ty_kernel_cache_add(const ty_kernel_key *key, const ty_cached_program *program) {
  ty_context *context = program->program->object.context;
  key_parts parts = list_key_parts(key);
  cache_entry *entry = ty_allocate(context->object.runtime, 1,
                                   sizeof *entry + parts.sizes[0] + parts.sizes[1] + parts.sizes[2]);
  if (!entry) return false;
  *entry = (cache_entry){.cached = *program, .device = key->device};
  ty_ref(program->program);
  for (size_t i = 0, offset = 0; i < KEY_PART_COUNT; offset += parts.sizes[i++]) {
    entry->part_sizes[i] = parts.sizes[i];
    memcpy(entry->key + offset, parts.data[i], parts.sizes[i]);
  }
  if (!create_kernels(entry)) {
    remove_entry(entry);
    return false;
  }
  ty_list_append(ty_get_array_state(context)->cached_programs.next, &entry->link);
  trim_cache(context, MAX_ENTRY_COUNT);
  return true;
}
