/* The causes of skipped commands that no wait has reported yet. A skipped command stores its cause's failure
 * ID in its queue, its event and the memory that it should have written. Reporting a cause removes it, after
 * which those copies of its ID have no effect. */
#ifndef TY_RUNTIME_FAILURE_H
#define TY_RUNTIME_FAILURE_H

#include "runtime/scope.h"

typedef struct {
  uint64_t failure_id;
  int code;
  char *message;   /* null once the cause has been reported */
  ty_scope *scope; /* referenced; the scope of all the skipped commands, or null if they have no common one */
} ty_failure_cause;

/* A zeroed ty_failures is empty. */
typedef struct {
  size_t unreported_count;  /* includes `fallback` */
  ty_failure_cause *causes; /* sorted by failure ID, so oldest first */
  size_t cause_count, capacity;
  /* Replaces every cause that could not be allocated. Unused while its failure ID is 0. */
  ty_failure_cause fallback;
} ty_failures;

/* Copies the cause of `failure_id` to the runtime's error. Returns false if the ID is 0 or its cause was
 * removed. */
bool ty_failure_report(ty_failures *failures, ty_runtime *runtime, uint64_t failure_id);
/* Stores the runtime's error as a new cause, and returns its failure ID. */
uint64_t ty_failure_add(ty_failures *failures, ty_runtime *runtime);
/* Notes that a command of the current scope was skipped because of `failure_id`. */
void ty_failure_add_skipped_command(ty_failures *failures, const ty_runtime *runtime, uint64_t failure_id);
/* Returns 0 if the cause of `failure_id` skipped only commands of a scope outside the current one, and
 * otherwise `failure_id`. */
uint64_t ty_failure_filter_by_scope(ty_failures *failures, const ty_runtime *runtime, uint64_t failure_id);
/* Removes the causes that skipped only commands of `scope` or of a nested scope. */
void ty_discard_scope_failures(ty_failures *failures, const ty_scope *scope);
void ty_failures_free(ty_failures *failures);

/* Returns true if the cause of `failure_id` was already removed. Otherwise copies it to the runtime's error,
 * removes it and returns false. */
[[nodiscard]] bool ty_check_failure(ty_failures *failures, ty_runtime *runtime, uint64_t failure_id);
/* Returns true if no cause is unreported. Otherwise copies the oldest unreported cause to the runtime's
 * error, removes all causes and returns false. Ignores the causes of scopes outside the current one. */
[[nodiscard]] bool ty_check_failures(ty_failures *failures, ty_runtime *runtime);

#endif
