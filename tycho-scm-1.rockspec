rockspec_format = "3.0"
package = "tycho"
version = "scm-1"

-- `luarocks make` builds the working directory. `luarocks build` needs the rockspec that `make dist` writes.
source = { url = "git+file://." }

description = {
  summary = "OpenCL compute for Lua",
  detailed = "Runs OpenCL kernels from Lua, with typed buffers, images, structs, events and arrays.",
  license = "MIT",
}

supported_platforms = { "linux" }
dependencies = { "lua >= 5.4, < 5.6" }

external_dependencies = {
  OPENCL = { header = "CL/cl.h" },
  XXHASH = { header = "xxhash.h" },
  STB = { header = "stb/stb_image.h" },
}

build = {
  type = "make",
  build_target = "build/rock/tycho.so",
  install_target = "install-module",
  variables = {
    BUILD = "build/rock",
    CFLAGS = "$(CFLAGS)",
    LUA = "$(LUA)",
    LUA_CFLAGS = "-I$(LUA_INCDIR)",
    EXTRA_CFLAGS = "-I$(OPENCL_INCDIR) -I$(XXHASH_INCDIR) -I$(STB_INCDIR)",
    LUA_MODULE_DIR = "$(LIBDIR)",
  },
  copy_directories = {},
}
