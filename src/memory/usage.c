#include "memory/usage.h"

#include <stdlib.h>

void ty_usage_remove(ty_block_usage *usage, size_t index) {
  TY_ASSERT(index < usage->count);
  ty_unref(usage->uses[index].event);
  usage->uses[index] = usage->uses[--usage->count];
}

bool ty_usage_is_idle(ty_block_usage *usage, bool is_write) {
  bool is_idle = true;
  for (size_t i = usage->count; i-- > 0;) {
    if (ty_event_is_done(usage->uses[i].event))
      ty_usage_remove(usage, i);
    else if (is_write || usage->uses[i].range.is_write)
      is_idle = false;
  }
  return is_idle;
}

bool ty_usage_wait(ty_block_usage *usage, bool is_write) {
  for (size_t i = usage->count; i-- > 0;) {
    if (!is_write && !usage->uses[i].range.is_write) continue;
    ty_event *event = usage->uses[i].event;
    bool ok = ty_event_wait(event, TY_NO_DEADLINE);
    if (event->state >= TY_COMPLETE) ty_usage_remove(usage, i);
    if (!ok) return false;
  }
  return true;
}

void ty_usage_free(ty_block_usage *usage) {
  while (usage->count) ty_usage_remove(usage, 0);
  free(usage->uses);
  *usage = (ty_block_usage){};
}
