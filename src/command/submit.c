#include "command/submit.h"

#include "command/recording.h"
#include "command/run.h"

bool ty_submit_command(const ty_command *command, ty_event **event) {
  ty_recording *recording = ty_get_recording(command->queue->object.context);
  return recording ? ty_recording_add(recording, command, event) : ty_run_command(command, event);
}
