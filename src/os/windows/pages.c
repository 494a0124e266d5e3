#include "os/pages.h"

#include <malloc.h>

#include "os/windows/win32.h"

void *ty_allocate_aligned(size_t alignment, size_t bytes) { return _aligned_malloc(bytes, alignment); }
void ty_free_aligned(void *data) { _aligned_free(data); }

/* The guard is address space that is reserved and never committed. */
void *ty_allocate_guarded(size_t bytes) {
  char *start = VirtualAlloc(nullptr, TY_GUARDED_OFFSET + bytes + TY_GUARD_BYTES, MEM_RESERVE, PAGE_NOACCESS);
  if (!start) return nullptr;
  if (VirtualAlloc(start, TY_GUARDED_OFFSET + bytes, MEM_COMMIT, PAGE_READWRITE))
    return start + TY_GUARDED_OFFSET;
  VirtualFree(start, 0, MEM_RELEASE);
  return nullptr;
}

void ty_free_guarded(void *data, size_t) { VirtualFree((char *)data - TY_GUARDED_OFFSET, 0, MEM_RELEASE); }
