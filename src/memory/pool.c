#include "memory/pool.h"

#include <string.h>

#include "memory/sub_buffer.h"
#include "os/clock.h"

static constexpr size_t MIN_POOL_LIMIT = 320 * TY_MIB;
static constexpr size_t MAX_BLOCKS = 4096;
static constexpr size_t MAX_CANDIDATES = 16;
static constexpr size_t BIN_COUNT = 64;

typedef struct {
  ty_link bins[BIN_COUNT]; /* indexed by the highest set bit of the size; each is oldest first */
  ty_link blocks;          /* oldest first */
  size_t bytes, block_count;
} block_list;

typedef struct {
  block_list device, host;
  cl_command_queue mapping_queue; /* maps pinned memory without waiting for the script's commands */
} pool_state;

static pool_state *get_pool(const ty_context *context) {
  return context->subsystem_states[TY_MEMORY_SUBSYSTEM];
}

static void initialize_free_list(block_list *free_list) {
  for (size_t i = 0; i < BIN_COUNT; i++) ty_list_init(&free_list->bins[i]);
  ty_list_init(&free_list->blocks);
}

static void initialize_pool(ty_context *context) {
  pool_state *pool = get_pool(context);
  initialize_free_list(&pool->device);
  initialize_free_list(&pool->host);
}

static void destroy_pool(ty_context *context) {
  const pool_state *pool = get_pool(context);
  TY_ASSERT(pool->device.block_count == 0 && pool->host.block_count == 0);
  if (!pool->mapping_queue) return;
  ty_cl.clFinish(pool->mapping_queue);
  ty_cl.clReleaseCommandQueue(pool->mapping_queue);
}

static ty_link *get_bin(block_list *free_list, size_t bytes) {
  return &free_list->bins[63 - __builtin_clzll(bytes | 1)];
}

static void remove_from_free_list(ty_context *context, block_list *free_list, ty_block *block) {
  ty_list_remove(&block->size_link);
  TY_ASSERT(free_list->block_count > 0 && free_list->bytes >= block->bytes);
  TY_ASSERT(context->object.runtime->pool_bytes >= free_list->bytes);
  ty_list_remove(&block->age_link);
  free_list->bytes -= block->bytes;
  free_list->block_count--;
  context->object.runtime->pool_bytes -= block->bytes;
}

/* Frees the oldest blocks until the list is within `limit` bytes. The driver keeps device memory alive for
 * queued commands, but a host block can be freed only when it is idle. */
static void shrink_free_list(ty_context *context, block_list *free_list, size_t limit) {
  /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): a block is unlinked before it is freed. */
  TY_LIST_FOR_EACH(link, &free_list->blocks) {
    ty_block *block = TY_CONTAINER_OF(link, ty_block, age_link);
    if (free_list->bytes <= limit && free_list->block_count <= MAX_BLOCKS) return;
    if (block->is_on_host && !ty_usage_is_idle(&block->usage, true)) return;
    remove_from_free_list(context, free_list, block);
    ty_block_destroy(context, block);
  }
}

/* Returns the maximum bytes of a free list. Temporaries are about as large as their operands, so the device
 * limit grows with the live bytes. */
static size_t get_pool_limit(ty_context *context, bool is_on_host) {
  if (context->object.is_released || context->object.runtime->uses_exact_allocations) return 0;
  if (is_on_host) return MIN_POOL_LIMIT;
  return ty_min(ty_max(MIN_POOL_LIMIT, 2 * context->object.runtime->device_bytes),
                context->devices->global_bytes / 4);
}

static void shrink_pool(ty_context *context) {
  shrink_free_list(context, &get_pool(context)->device, get_pool_limit(context, false));
  shrink_free_list(context, &get_pool(context)->host, get_pool_limit(context, true));
}

size_t ty_pool_trim(ty_context *context) {
  size_t initial_bytes = context->object.runtime->pool_bytes;
  shrink_free_list(context, &get_pool(context)->device, 0);
  shrink_free_list(context, &get_pool(context)->host, 0);
  return initial_bytes - context->object.runtime->pool_bytes;
}

void ty_pool_reclaim(ty_runtime *runtime) {
  TY_LIST_FOR_EACH(context_link, &runtime->contexts) {
    ty_context *context = TY_CONTAINER_OF(context_link, ty_context, link);
    TY_LIST_FOR_EACH(link, &context->queues) ty_queue_drain(TY_CONTAINER_OF(link, ty_queue, link));
    ty_release_completed_events(context);
    ty_pool_trim(context);
  }
  /* A driver's own threads may free a finished command's memory a moment after the wait has returned. */
  ty_sleep(0.01);
}

void ty_block_release(ty_context *context, ty_block *block) {
  if (!block) return;
  TY_ASSERT(!block->age_link.next);
  ty_close_sub_buffers(block);
  ty_block_charge(context, block, 0);
  if (!block->is_reusable) {
    ty_block_destroy(context, block);
    return;
  }
  TY_ASSERT(!block->is_borrowed);
  block_list *free_list = block->is_on_host ? &get_pool(context)->host : &get_pool(context)->device;
  ty_list_append(get_bin(free_list, block->bytes), &block->size_link);
  ty_list_append(&free_list->blocks, &block->age_link);
  free_list->bytes += block->bytes;
  free_list->block_count++;
  context->object.runtime->pool_bytes += block->bytes;
  shrink_free_list(context, free_list, get_pool_limit(context, block->is_on_host));
}

/* In a single-queue epoch, a device block's next commands run after its previous ones. With several queues,
 * reusing a busy block would serialize unrelated commands. */
static bool can_reuse_now(const ty_context *context, ty_block *block) {
  return (!block->is_on_host && !context->epoch.marker) || ty_usage_is_idle(&block->usage, true);
}

static ty_block *take_matching_block(ty_context *context, block_list *free_list, size_t bytes,
                                     const ty_allocation_descriptor *descriptor) {
  size_t candidate_count = 0;
  TY_LIST_FOR_EACH(link, get_bin(free_list, bytes)) {
    ty_block *block = TY_CONTAINER_OF(link, ty_block, size_link);
    if (block->bytes >= bytes && block->bytes - bytes <= bytes / 4 &&
        memcmp(&block->descriptor, descriptor, sizeof *descriptor) == 0) {
      if (can_reuse_now(context, block)) {
        remove_from_free_list(context, free_list, block);
        return block;
      }
      if (block->is_on_host) break; /* transfers finish in order, so newer blocks are busy too */
    }
    if (++candidate_count == MAX_CANDIDATES) break;
  }
  return nullptr;
}

ty_block *ty_pool_take_device_block(ty_context *context, size_t bytes,
                                    const ty_allocation_descriptor *descriptor) {
  const ty_runtime *runtime = context->object.runtime;
  bool is_within_quota = ty_is_range_in_bounds(runtime->device_bytes, bytes, runtime->quota) &&
                         bytes <= ty_scope_get_free_bytes(runtime->scope);
  ty_block *block =
      is_within_quota ? take_matching_block(context, &get_pool(context)->device, bytes, descriptor) : nullptr;
  return block ? ty_block_charge(context, block, bytes) : nullptr;
}

ty_block *ty_pool_take_host_block(ty_context *context, size_t bytes) {
  return take_matching_block(context, &get_pool(context)->host, bytes, &(ty_allocation_descriptor){});
}

cl_command_queue ty_pool_get_mapping_queue(ty_context *context, cl_int *status) {
  pool_state *pool = get_pool(context);
  *status = CL_SUCCESS;
  if (!pool->mapping_queue)
    pool->mapping_queue = ty_cl.clCreateCommandQueue(context->handle, context->devices->id, 0, status);
  return pool->mapping_queue;
}

bool ty_pool_throttle_host_memory(ty_context *context) {
  block_list *free_list = &get_pool(context)->host;
  for (;;) {
    shrink_free_list(context, free_list, MIN_POOL_LIMIT);
    if (free_list->bytes <= MIN_POOL_LIMIT) return true;
    if (!ty_usage_wait(&TY_CONTAINER_OF(free_list->blocks.next, ty_block, age_link)->usage, true))
      return false;
  }
}

static void empty_pool(ty_context *context) { ty_pool_trim(context); }

const ty_subsystem ty_memory_subsystem = {
    .state_sizes = {[TY_CONTEXT_STATE] = sizeof(pool_state)},
    .context_callbacks = {[TY_CONTEXT_CREATED] = initialize_pool,
                          [TY_CONTEXT_IDLE] = shrink_pool,
                          [TY_CONTEXT_DRAINED] = empty_pool,
                          [TY_CONTEXT_DESTROYED] = destroy_pool},
};
