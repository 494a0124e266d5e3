#include "opencl/quirks.h"

#include <string.h>

#include "base/size.h"

/* A row applies if each string of its `pattern` is a substring of the same field of the driver's identity.
 * Several rows may apply. */
static const struct {
  ty_driver_identity pattern;
  ty_quirks quirks;
} known_drivers[] = {
    {{.platform_name = "Portable Computing Language"},
     {.has_cache_races = true,
      .locks_compiler_on_release = true,
      .compiles_at_launch = true,
      .has_sub_buffer_race = true}},
    {{.platform_name = "NVIDIA CUDA"},
     {.fails_empty_argument_info = true,
      .omits_cached_log = true,
      .copies_first_layer_only = true,
      .accepts_inline_ptx = true}},
    {{.platform_name = "Intel(R)"}, {.logs_build_progress = true}},
    {{.platform_name = "AMD Accelerated Parallel Processing"}, {.max_required_group_size = 1024}},
    {{.platform_name = "clvk"}, {.caches_host_memory = true, .rejects_null_buffers = true}},
    {{.platform_name = "Oclgrind"}, {.skips_late_callbacks = true}},
    /* Mesa's software rasterizer, under rusticl, Clover or clvk. */
    {{.device_name = "llvmpipe"}, {.max_loop_iterations = 65535}},
};

static bool matches_pattern(const char *text, const char *pattern) {
  return !pattern || strstr(text, pattern);
}

ty_quirks ty_find_quirks(const ty_driver_identity *driver) {
  ty_quirks merged = {};
  for (size_t i = 0; i < TY_ARRAY_LENGTH(known_drivers); i++) {
    const ty_driver_identity *pattern = &known_drivers[i].pattern;
    const ty_quirks *quirks = &known_drivers[i].quirks;
    if (!matches_pattern(driver->platform_name, pattern->platform_name) ||
        !matches_pattern(driver->platform_version, pattern->platform_version) ||
        !matches_pattern(driver->device_name, pattern->device_name))
      continue;
#define MERGE(name) merged.name = quirks->name ? quirks->name : merged.name;
    TY_QUIRK_FLAGS(MERGE)
    TY_QUIRK_LIMITS(MERGE)
#undef MERGE
  }
  return merged;
}
