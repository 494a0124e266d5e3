# The host program of the OpenGL specs, and the shim that imitates cl_khr_gl_sharing. Mesa supplies llvmpipe.
SPEC_TOOLS += $(BUILD)/spec/interop/gl_host $(BUILD)/spec/gl_sharing.so
GL_PACKAGES := libegl-dev libopengl-dev libgl-dev libegl-mesa0 libgl1-mesa-dri
TEST_PACKAGES += $(GL_PACKAGES)
GL_LIBS ?= $(shell pkg-config --libs egl opengl)

$(BUILD)/spec/interop/gl_host: spec/interop/gl_host.c spec/interop/egl_context.h $(BUILD)/libtycho.a
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LUA_CFLAGS) -Isrc $(LDFLAGS) $(filter-out %.h,$^) $(LIBS) $(LUA_LIBS) $(GL_LIBS) -o $@

$(BUILD)/spec/gl_sharing.so: spec/support/gl_sharing.c
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) -fPIC -shared $< $(OPENCL_LIBS) $(GL_LIBS) -o $@
