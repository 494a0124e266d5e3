#include "array/view_copy.h"

#include "array/state.h"

/* The words that one work-item copies on a CPU. Elsewhere a work-item copies one element. */
constexpr size_t CPU_SPAN_WORDS = 16384;
constexpr size_t GPU_RANGE_MULTIPLE = 256;
constexpr size_t MAX_WORD_SIZE = 16;

bool ty_has_copy_kernel(const ty_context *context) { return ty_get_array_state(context)->copy_kernel; }

void ty_release_copy_kernel(ty_context *context) {
  ty_unref(ty_get_array_state(context)->copy_kernel);
  ty_get_array_state(context)->copy_kernel = nullptr;
}

bool ty_create_copy_kernel(ty_program *program) {
  ty_context *context = program->object.context;
  ty_release_copy_kernel(context);
  ty_get_array_state(context)->copy_kernel = ty_kernel_new(program, "array_copy");
  if (ty_has_copy_kernel(context)) program->build->signatures->takes_root_buffers = true;
  return ty_has_copy_kernel(context);
}

/* The kernel's arguments after its buffers, with axis 0 as the innermost. */
typedef struct {
  int64_t to_offset, from_offset, extents[TY_MAX_RANK], to_strides[TY_MAX_RANK], from_strides[TY_MAX_RANK];
  uint32_t rank, element_size, word_size, span;
  int64_t count;
} copy_arguments;

/* Returns the size of the largest word that divides every address and the element size. */
static uint32_t choose_word_size(const ty_view *to, const ty_view *from) {
  size_t bits = to->offset | from->offset | to->type->size | MAX_WORD_SIZE;
  for (size_t axis = 0; axis < to->shape.rank; axis++)
    if (to->shape.extents[axis] > 1) bits |= (size_t)to->strides[axis] | (size_t)from->strides[axis];
  return (uint32_t)(bits & -bits);
}

/* Omits the axes of one element, and collapses adjacent axes that are evenly spaced in both views. */
static copy_arguments make_arguments(const ty_view *to, const ty_view *from) {
  copy_arguments arguments = {.to_offset = (int64_t)to->offset,
                              .from_offset = (int64_t)from->offset,
                              .element_size = (uint32_t)to->type->size,
                              .word_size = choose_word_size(to, from),
                              .count = (int64_t)ty_shape_get_count(&to->shape)};
  for (size_t axis = to->shape.rank; axis-- > 0;) {
    int64_t extent = (int64_t)to->shape.extents[axis], to_stride = to->strides[axis],
            from_stride = from->strides[axis];
    if (extent == 1) continue;
    uint32_t last = arguments.rank - 1;
    if (arguments.rank && to_stride == arguments.to_strides[last] * arguments.extents[last] &&
        from_stride == arguments.from_strides[last] * arguments.extents[last]) {
      arguments.extents[last] *= extent;
      continue;
    }
    arguments.extents[arguments.rank] = extent;
    arguments.to_strides[arguments.rank] = to_stride;
    arguments.from_strides[arguments.rank++] = from_stride;
  }
  return arguments;
}

static ty_command make_command(const ty_command *prototype, ty_command_kind kind) {
  return (ty_command){.kind = kind,
                      .queue = prototype->queue,
                      .has_explicit_queue = prototype->has_explicit_queue,
                      .after = prototype->after,
                      .after_count = prototype->after_count};
}

static bool submit_byte_copy(const ty_command *prototype, ty_location to, ty_location from, size_t bytes,
                             ty_submitter *submit) {
  ty_command command = make_command(prototype, TY_COPY);
  command.to = to;
  command.from = from;
  ty_command_set_bytes(&command, bytes);
  return submit(&command, nullptr);
}

/* Returns a view of the bytes that `view` spans, by which a launch is ordered and checked. */
static ty_buffer *new_spanned_bytes(const ty_view *view) {
  ty_byte_range range = ty_view_get_byte_range(view);
  return ty_buffer_new_view((ty_buffer *)view->root, ty_get_builtin_type(TY_UCHAR, 1), range.begin,
                            range.end - range.begin);
}

static bool submit_launch(const ty_command *prototype, const ty_view *to, const ty_view *from,
                          ty_submitter *submit) {
  const ty_device_limits *device = prototype->queue->device;
  copy_arguments values = make_arguments(to, from);
  bool has_spans = ty_is_cpu(device) && !device->quirks.max_loop_iterations;
  values.span = has_spans ? (uint32_t)ty_max(CPU_SPAN_WORDS * values.word_size / values.element_size, 1) : 1;
  size_t size = ty_round_up((size_t)values.count, has_spans ? values.span : GPU_RANGE_MULTIPLE) / values.span;

  ty_command command = make_command(prototype, TY_LAUNCH);
  command.kernel = ty_get_array_state(prototype->queue->object.context)->copy_kernel;
  command.range =
      (ty_launch_range){.dimensions = 1, .size = {size, 1, 1}, .group = {has_spans, has_spans, has_spans}};
  ty_buffer *to_bytes = new_spanned_bytes(to), *from_bytes = new_spanned_bytes(from);
  const void *arguments[] = {
      (const void *)&to_bytes, (const void *)&from_bytes, &values.to_offset,   &values.from_offset,
      values.extents,          values.to_strides,         values.from_strides, &values.rank,
      &values.element_size,    &values.word_size,         &values.span,        &values.count};
  const ty_kernel_instance *instance = command.kernel->instance;
  TY_ASSERT(instance->signature->param_count == TY_ARRAY_LENGTH(arguments));
  for (size_t i = 0; i < TY_ARRAY_LENGTH(arguments); i++) {
    const ty_param *param = &instance->signature->params[i];
    memcpy(instance->scratch_arguments + param->offset, arguments[i], param->size);
  }
  command.arguments = instance->scratch_arguments;
  bool ok = to_bytes && from_bytes && submit(&command, nullptr);
  ty_unref(to_bytes);
  ty_unref(from_bytes);
  return ok;
}

/* Copies the bytes that `view` spans to a new buffer that kernels may read and write, and makes `view` refer
 * to that buffer, which the caller must unref. */
static ty_memory *relocate_view(const ty_command *prototype, ty_view *view, ty_submitter *submit) {
  ty_byte_range range = ty_view_get_byte_range(view);
  size_t bytes = range.end - range.begin;
  ty_location source = {view->root, range.begin};
  view->offset -= range.begin;
  view->root = (ty_memory *)ty_buffer_new(view->root->object.context, ty_get_builtin_type(TY_UCHAR, 1), bytes,
                                          TY_READ_WRITE, false);
  return ty_unref_on_failure(
      view->root && submit_byte_copy(prototype, (ty_location){view->root}, source, bytes, submit),
      view->root);
}

bool ty_submit_view_copy(const ty_command *prototype, const ty_view *to, const ty_view *from,
                         ty_submitter *submit) {
  ty_byte_range range = ty_view_get_byte_range(to);
  ty_location target = {to->root, range.begin};
  if (range.begin == range.end) return true;
  if (ty_view_is_contiguous(to) && ty_view_is_contiguous(from))
    return submit_byte_copy(prototype, target, (ty_location){from->root, from->offset},
                            range.end - range.begin, submit);
  ty_view writable = *to, readable = *from;
  ty_memory *to_copy = nullptr, *from_copy = nullptr;
  bool ok = (to->root->access & TY_WRITE || (to_copy = relocate_view(prototype, &writable, submit))) &&
            (from->root->access & TY_READ || (from_copy = relocate_view(prototype, &readable, submit))) &&
            submit_launch(prototype, &writable, &readable, submit) &&
            (!to_copy ||
             submit_byte_copy(prototype, target, (ty_location){to_copy}, range.end - range.begin, submit));
  ty_unref(to_copy);
  ty_unref(from_copy);
  return ok;
}
