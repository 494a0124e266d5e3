#include "os/pages.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/size.h"

/* Each allocation uses two memory mappings, and Linux allows a process 65,530 (vm.max_map_count). This limit
 * leaves enough for the driver and the embedding program. */
constexpr size_t MAX_ALLOCATIONS = 8192;

constexpr size_t MAX_CACHED_BYTES = 32 * TY_MIB;

static atomic_size_t allocation_count;
/* The pages of the most recently freed allocation, whose first word is their size. The next allocation reuses
 * them, because faulting in new pages takes several times longer than filling them. */
static _Atomic(size_t *) cached_pages;

void *ty_allocate_aligned(size_t alignment, size_t bytes) { return aligned_alloc(alignment, bytes); }
void ty_free_aligned(void *data) { free(data); }

static size_t get_accessible_bytes(size_t bytes) {
  return ty_round_up(TY_GUARDED_OFFSET + bytes, (size_t)sysconf(_SC_PAGESIZE));
}

static void unmap_cached_pages(size_t *pages) {
  if (pages) munmap(pages, *pages);
}

static char *map_with_guard(size_t accessible_bytes) {
  size_t bytes = accessible_bytes + TY_GUARD_BYTES, *cached = atomic_exchange(&cached_pages, nullptr);
  char *start = cached ? mremap(cached, *cached, bytes, MREMAP_MAYMOVE)
                       : mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) {
    unmap_cached_pages(cached);
    return nullptr;
  }
  if (mprotect(start + accessible_bytes, TY_GUARD_BYTES, PROT_NONE) == 0) return start;
  munmap(start, bytes);
  return nullptr;
}

void *ty_allocate_guarded(size_t bytes) {
  char *start = ++allocation_count <= MAX_ALLOCATIONS ? map_with_guard(get_accessible_bytes(bytes)) : nullptr;
  if (start) return start + TY_GUARDED_OFFSET;
  allocation_count--;
  return nullptr;
}

void ty_free_guarded(void *data, size_t bytes) {
  size_t *pages = (size_t *)data - TY_GUARDED_OFFSET / sizeof *pages;
  size_t accessible_bytes = get_accessible_bytes(bytes);
  size_t cached_bytes = accessible_bytes <= MAX_CACHED_BYTES ? accessible_bytes : 0;
  munmap((char *)pages + cached_bytes, accessible_bytes - cached_bytes + TY_GUARD_BYTES);
  if (cached_bytes) {
    *pages = cached_bytes;
    unmap_cached_pages(atomic_exchange(&cached_pages, pages));
  }
  allocation_count--;
}
