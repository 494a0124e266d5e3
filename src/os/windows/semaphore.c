#include "os/semaphore.h"

#include <stdlib.h>

#include "os/windows/win32.h"

struct ty_semaphore {
  LONG reference_count;
  HANDLE handle;
};

ty_semaphore *ty_semaphore_new(void) {
  ty_semaphore *semaphore = malloc(sizeof *semaphore);
  if (semaphore) *semaphore = (ty_semaphore){1, CreateSemaphoreW(nullptr, 0, MAXLONG, nullptr)};
  if (semaphore && semaphore->handle) return semaphore;
  free(semaphore);
  return nullptr;
}

ty_semaphore *ty_semaphore_ref(ty_semaphore *semaphore) {
  InterlockedIncrement(&semaphore->reference_count);
  return semaphore;
}

void ty_semaphore_unref(ty_semaphore *semaphore) {
  if (!semaphore || InterlockedDecrement(&semaphore->reference_count) > 0) return;
  CloseHandle(semaphore->handle);
  free(semaphore);
}

void ty_semaphore_post_and_unref(ty_semaphore *semaphore) {
  ReleaseSemaphore(semaphore->handle, 1, nullptr);
  ty_semaphore_unref(semaphore);
}

void ty_semaphore_wait(ty_semaphore *semaphore, double seconds) {
  ty_wait_for_object(semaphore->handle, seconds);
}
