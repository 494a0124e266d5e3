#include "array/staged_argument.h"

#include "array/overlap.h"
#include "array/view_copy.h"
#include "command/staging.h"

/* A buffer argument of a launch, as the script passed it. */
typedef struct {
  const ty_buffer *staging_buffer; /* null if the kernel receives the script's buffer */
  const ty_object *source;
  ty_view view;
  bool is_written;
} buffer_argument;

/* Returns false if argument `index` is not a buffer. */
static bool get_argument(const ty_command *launch, size_t index, buffer_argument *argument) {
  const ty_param *param = &launch->kernel->instance->signature->params[index];
  if (param->kind != TY_BUFFER_PARAM) return false;
  const ty_buffer *buffer =
      ty_get_argument_object(param, launch->arguments ? launch->arguments : launch->kernel->bound_arguments);
  if (!buffer) return false;
  argument->staging_buffer = buffer->staging ? buffer : nullptr;
  argument->source = buffer->staging ? buffer->staging->source : &buffer->memory.object;
  argument->view = ty_object_get_view(argument->source);
  argument->is_written = param->access & TY_WRITE && argument->view.root->access != TY_READ &&
                         !ty_view_is_broadcast(&argument->view);
  return true;
}

/* The kernel would not see the writes to one argument through the other, and one set would be lost. */
static bool check_overlaps(const ty_command *launch, size_t index, const buffer_argument *staged) {
  const ty_signature *signature = launch->kernel->instance->signature;
  buffer_argument other;
  for (size_t i = 0; i < signature->param_count; i++)
    if (i != index && get_argument(launch, i, &other) && (staged->is_written || other.is_written) &&
        ty_views_may_share_bytes(&staged->view, &other.view))
      return ty_fail(
          launch->kernel->object.runtime, CL_MEM_COPY_OVERLAP,
          "the view is passed as a copy, because it is %s, so it must not overlap argument %zu '%s' "
          "when either is written; pass a copy() of the one that is only read",
          ty_view_is_contiguous(&staged->view) ? "not aligned" : "strided", i + 1, signature->params[i].name);
  return true;
}

static bool copy_arguments(const ty_command *launch, bool is_copy_back, ty_submitter *submit) {
  buffer_argument argument;
  for (size_t i = 0; i < launch->kernel->instance->signature->param_count; i++) {
    if (!get_argument(launch, i, &argument) || !argument.staging_buffer) continue;
    ty_view staged = ty_make_contiguous_view(argument.staging_buffer->memory.root, argument.view.type, 0,
                                             &argument.view.shape);
    bool ok = is_copy_back
                  ? !argument.is_written || ty_submit_view_copy(launch, &argument.view, &staged, submit)
                  : ty_submit_view_copy(launch, &staged, &argument.view, submit);
    if (!ok) return ty_prefix_error_with_argument(launch->kernel, i, ": ");
  }
  return true;
}

static bool copy_in(const ty_command *launch, ty_submitter *submit) {
  buffer_argument argument;
  for (size_t i = 0; i < launch->kernel->instance->signature->param_count; i++)
    if (get_argument(launch, i, &argument) && argument.staging_buffer &&
        !(ty_check_view_object(argument.source, launch->kernel->object.context) &&
          check_overlaps(launch, i, &argument)))
      return ty_prefix_error_with_argument(launch->kernel, i, ": ");
  return copy_arguments(launch, false, submit);
}

static bool copy_back(const ty_command *launch, ty_submitter *submit) {
  return copy_arguments(launch, true, submit);
}

static void destroy_staging(void *object) { ty_unref(((ty_staging *)object)->source); }

bool ty_stage_argument(ty_buffer *buffer, ty_object *source) {
  static const ty_class staging_class = {"staging", .destroy = destroy_staging};
  ty_staging *staging = ty_object_new(&staging_class, sizeof *staging, source->runtime, nullptr);
  if (!staging) return false;
  staging->source = ty_ref(source);
  staging->before_launch = copy_in;
  staging->after_launch = copy_back;
  buffer->staging = staging;
  return true;
}
