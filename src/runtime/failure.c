#include "runtime/failure.h"

#include <stdlib.h>
#include <string.h>

static int compare_failure_ids(const void *failure_id, const void *cause) {
  uint64_t a = *(const uint64_t *)failure_id, b = ((const ty_failure_cause *)cause)->failure_id;
  return (a > b) - (a < b);
}

static ty_failure_cause *find_cause(ty_failures *failures, uint64_t failure_id) {
  if (!failure_id || !failures->unreported_count) return nullptr;
  if (failure_id == failures->fallback.failure_id) return &failures->fallback;
  ty_failure_cause *cause =
      failures->cause_count
          ? bsearch(&failure_id, failures->causes, failures->cause_count, sizeof *cause, compare_failure_ids)
          : nullptr;
  return cause && cause->message ? cause : nullptr;
}

static void report_cause(ty_runtime *runtime, const ty_failure_cause *cause) {
  ty_set_error(runtime, cause->code, "%s",
               cause->message
                   ? cause->message
                   : "a command was skipped, and there was not enough host memory to store the cause");
}

bool ty_failure_report(ty_failures *failures, ty_runtime *runtime, uint64_t failure_id) {
  const ty_failure_cause *cause = find_cause(failures, failure_id);
  if (cause) report_cause(runtime, cause);
  return cause;
}

uint64_t ty_failure_add(ty_failures *failures, ty_runtime *runtime) {
  ty_failure_cause cause = {++runtime->serial, runtime->error.code, strdup(runtime->error.message)};
  if (cause.message && ty_reserve_capacity(runtime, &failures->causes, &failures->capacity,
                                           failures->cause_count + 1, sizeof cause)) {
    failures->unreported_count++;
    cause.scope = ty_ref(runtime->scope);
    failures->causes[failures->cause_count++] = cause;
    return cause.failure_id;
  }
  free(cause.message);
  if (!failures->fallback.failure_id) {
    failures->unreported_count++;
    failures->fallback = (ty_failure_cause){cause.failure_id, CL_OUT_OF_HOST_MEMORY, nullptr};
  }
  return failures->fallback.failure_id;
}

static void remove_reported_causes(ty_failures *failures) {
  size_t cause_count = 0;
  for (size_t i = 0; i < failures->cause_count; i++)
    if (failures->causes[i].message) failures->causes[cause_count++] = failures->causes[i];
  failures->cause_count = cause_count;
}

static void mark_reported(ty_failures *failures, ty_failure_cause *cause) {
  TY_ASSERT(failures->unreported_count > 0);
  free(cause->message);
  ty_unref(cause->scope);
  *cause = (ty_failure_cause){cause == &failures->fallback ? 0 : cause->failure_id};
  failures->unreported_count--;
}

static bool is_visible(const ty_failure_cause *cause, const ty_runtime *runtime) {
  return !cause->scope || ty_is_within_scope(cause->scope, runtime->scope);
}

void ty_failure_add_skipped_command(ty_failures *failures, const ty_runtime *runtime, uint64_t failure_id) {
  ty_failure_cause *cause = find_cause(failures, failure_id);
  while (cause && !ty_is_within_scope(runtime->scope, cause->scope)) {
    ty_scope *parent = ty_ref(cause->scope->parent);
    ty_unref(cause->scope);
    cause->scope = parent;
  }
}

uint64_t ty_failure_filter_by_scope(ty_failures *failures, const ty_runtime *runtime, uint64_t failure_id) {
  const ty_failure_cause *cause = find_cause(failures, failure_id);
  return cause && !is_visible(cause, runtime) ? 0 : failure_id;
}

void ty_discard_scope_failures(ty_failures *failures, const ty_scope *scope) {
  for (size_t i = 0; i < failures->cause_count; i++)
    if (ty_is_within_scope(failures->causes[i].scope, scope)) mark_reported(failures, &failures->causes[i]);
  remove_reported_causes(failures);
}

bool ty_check_failure(ty_failures *failures, ty_runtime *runtime, uint64_t failure_id) {
  ty_failure_cause *cause = find_cause(failures, failure_id);
  if (!cause) return true;
  report_cause(runtime, cause);
  mark_reported(failures, cause);
  if (failures->unreported_count <= failures->cause_count / 2) remove_reported_causes(failures);
  return false;
}

bool ty_check_failures(ty_failures *failures, ty_runtime *runtime) {
  if (!failures->unreported_count) return true;
  bool has_reported = false;
  for (size_t i = 0; i <= failures->cause_count; i++) {
    ty_failure_cause *cause = i < failures->cause_count ? &failures->causes[i] : &failures->fallback;
    if (cause == &failures->fallback ? !cause->failure_id : !cause->message || !is_visible(cause, runtime))
      continue;
    if (!has_reported) report_cause(runtime, cause);
    has_reported = true;
    mark_reported(failures, cause);
  }
  remove_reported_causes(failures);
  return !has_reported;
}

void ty_failures_free(ty_failures *failures) {
  for (size_t i = 0; i < failures->cause_count; i++) {
    free(failures->causes[i].message);
    ty_unref(failures->causes[i].scope);
  }
  free(failures->causes);
  *failures = (ty_failures){};
}
