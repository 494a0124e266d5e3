/* The functions of tycho.h that pass OpenGL objects between an embedder and its scripts. The registry anchors
 * the handle of each import, under the import's address. */
#include "lua/interop/sharing.h"

static ty_gl *get_gl(lua_State *L) { return &ty_get_state(L)->embedder.gl; }

static cl_context_properties check_display_property(lua_State *L, const tycho_gl_options *options) {
  switch (options->window_system) {
  case TYCHO_GL_EGL: return CL_EGL_DISPLAY_KHR;
  case TYCHO_GL_GLX: return CL_GLX_DISPLAY_KHR;
  case TYCHO_GL_WGL: return CL_WGL_HDC_KHR;
  default:
    ty_raise_error(L, CL_INVALID_VALUE, "'window_system' must be TYCHO_GL_EGL, TYCHO_GL_GLX or TYCHO_GL_WGL");
  }
}

/* Makes cl.default() share the embedder's OpenGL context, if the preferred device can. */
static void share_default_context(lua_State *L, const tycho_gl_options *options) {
  cl_context_properties display_property = check_display_property(L, options);
  if (!options->display) ty_raise_error(L, CL_INVALID_VALUE, "'context' is set, but 'display' is NULL");
  ty_state *state = ty_get_state(L);
  if (state->embedder.context) return;
  ty_push_lua_function(L, "device.choose", "clear_default");
  ty_push_lua_function(L, "device.choose", "preferred");
  lua_call(L, 0, 1);
  const ty_device *device = ty_check_object(L, -1, &ty_device_class, "the device");
  state->embedder.context =
      ty_create_sharing_context(&device->limits, display_property, options->display, options->context);
  ty_handle_release(state, ty_to_handle(L, -1));
  lua_pop(L, 1);
  if (state->embedder.context) lua_call(L, 0, 0);
}

static int use_gl(lua_State *L) {
  const tycho_gl_options *options = lua_touserdata(L, 1);
  if (!options) ty_raise_error(L, CL_INVALID_VALUE, "'options' is NULL");
  ty_raise_unless(L, ty_gl_load_functions(ty_get_runtime(L), get_gl(L), options->get_function));
  if (options->context) share_default_context(L, options);
  return 0;
}

bool tycho_use_gl(lua_State *L, const tycho_gl_options *options) {
  static const ty_entry_point entry = {"tycho_use_gl", use_gl, 0};
  return ty_call_protected(L, &entry, (void *)options, 0);
}

typedef struct {
  unsigned name;
  const char *type;
  tycho_gl_direction direction;
  ty_gl_import *import; /* the result */
} import_request;

static int push_import(lua_State *L, const ty_type *type) {
  static const ty_access accesses[] = {TY_WRITE, TY_READ, TY_READ_WRITE}; /* for each direction */
  import_request *request = lua_touserdata(L, 1);
  if (request->direction < TYCHO_TO_GL || request->direction > TYCHO_TO_AND_FROM_GL)
    ty_raise_error(L, CL_INVALID_VALUE,
                   "'direction' must be TYCHO_TO_GL, TYCHO_FROM_GL or TYCHO_TO_AND_FROM_GL, got %d",
                   (int)request->direction);
  ty_handle *handle = ty_push_handle_in_default_context(L, type ? &ty_buffer_class : &ty_image_class);
  handle->is_internal = handle->is_shared = true;
  request->import = ty_gl_import_new(get_gl(L), ty_check_default_context(L), request->name, type,
                                     accesses[request->direction - TYCHO_TO_GL]);
  ty_raise_unless(L, request->import);
  ty_handle_attach(L, handle, ty_ref(request->import->memory));
  lua_pushvalue(L, -1);
  lua_rawsetp(L, LUA_REGISTRYINDEX, request->import);
  return 1;
}

static int push_buffer(lua_State *L) {
  const import_request *request = lua_touserdata(L, 1);
  return push_import(L, ty_check_entry_type(L, request->type));
}

tycho_gl_import *tycho_push_gl_buffer(lua_State *L, unsigned name, const char *type,
                                      tycho_gl_direction direction) {
  static const ty_entry_point entry = {"tycho_push_gl_buffer", push_buffer, 1};
  import_request request = {name, type, direction};
  return ty_call_protected(L, &entry, &request, ty_get_type_index(L, type)) ? request.import : nullptr;
}

static int push_texture(lua_State *L) { return push_import(L, nullptr); }

tycho_gl_import *tycho_push_gl_texture(lua_State *L, unsigned name, tycho_gl_direction direction) {
  static const ty_entry_point entry = {"tycho_push_gl_texture", push_texture, 1};
  import_request request = {name, nullptr, direction};
  return ty_call_protected(L, &entry, &request, 0) ? request.import : nullptr;
}

static ty_gl_import *check_import(lua_State *L) {
  ty_gl_import *import = lua_touserdata(L, 1);
  ty_raise_unless(L, ty_check_gl_import(ty_get_runtime(L), get_gl(L), import));
  return import;
}

static int acquire_import(lua_State *L) {
  ty_raise_unless(L, ty_gl_acquire(get_gl(L), check_import(L)));
  return 0;
}

bool tycho_acquire_gl(lua_State *L, tycho_gl_import *gl_import) {
  static const ty_entry_point entry = {"tycho_acquire_gl", acquire_import, 0};
  return ty_call_protected(L, &entry, gl_import, 0);
}

static int release_import(lua_State *L) {
  ty_raise_unless(L, ty_gl_release(get_gl(L), check_import(L)));
  return 0;
}

bool tycho_release_gl(lua_State *L, tycho_gl_import *gl_import) {
  static const ty_entry_point entry = {"tycho_release_gl", release_import, 0};
  return ty_call_protected(L, &entry, gl_import, 0);
}

bool tycho_is_gl_shared(const tycho_gl_import *gl_import) { return gl_import && gl_import->shared_handle; }

static int end_import(lua_State *L) {
  ty_gl_import *import = check_import(L);
  if (import->is_acquired && !import->memory->object.is_released)
    ty_raise_unless(L, ty_gl_release(get_gl(L), import));
  ty_release_handle_of(ty_get_state(L), import->memory);
  ty_close(import->memory);
  lua_pushnil(L);
  lua_rawsetp(L, LUA_REGISTRYINDEX, import);
  ty_gl_import_free(import);
  return 0;
}

bool tycho_end_gl_import(lua_State *L, tycho_gl_import *gl_import) {
  static const ty_entry_point entry = {"tycho_end_gl_import", end_import, 0};
  return ty_call_protected(L, &entry, gl_import, 0);
}
