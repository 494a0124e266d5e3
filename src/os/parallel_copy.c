#include "os/parallel_copy.h"

#include <string.h>

#include "base/size.h"
#include "os/thread.h"

constexpr size_t MAX_THREADS = 8;
constexpr size_t MIN_CHUNK_BYTES = 2 * TY_MIB;

typedef struct {
  ty_thread thread;
  bool has_thread;
  char *destination;
  const char *source;
  size_t bytes;
} chunk_job;

static void *copy_chunk(void *argument) {
  const chunk_job *job = argument;
  return memcpy(job->destination, job->source, job->bytes);
}

void ty_copy_in_parallel(void *destination, const void *source, size_t bytes) {
  size_t job_count = ty_min(bytes / MIN_CHUNK_BYTES, MAX_THREADS);
  job_count = job_count > 1 ? ty_min(job_count, ty_get_processor_count()) : 1;
  chunk_job jobs[MAX_THREADS];
  for (size_t i = job_count; i-- > 0;) {
    size_t offset = bytes / job_count * i;
    chunk_job *job = &jobs[i];
    *job = (chunk_job){.destination = (char *)destination + offset, .source = (const char *)source + offset};
    job->bytes = i == job_count - 1 ? bytes - offset : bytes / job_count;
    job->has_thread = i > 0 && ty_thread_start(&job->thread, 0, copy_chunk, job);
    if (!job->has_thread && job->bytes) copy_chunk(job);
  }
  for (size_t i = 0; i < job_count; i++)
    if (jobs[i].has_thread) ty_thread_join(jobs[i].thread);
}
