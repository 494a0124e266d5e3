/* The messages that a driver sends to a context's callback, which may run on any thread. */
#ifndef TY_RUNTIME_NOTIFICATION_H
#define TY_RUNTIME_NOTIFICATION_H

#include <stdatomic.h>

#include "opencl/functions.h"
#include "os/thread.h"

enum { TY_MAX_NOTIFICATIONS = 16, TY_NOTIFICATION_BYTES = 256 };

typedef struct {
  ty_mutex mutex;
  atomic_size_t count;
  char messages[TY_MAX_NOTIFICATIONS][TY_NOTIFICATION_BYTES]; /* oldest first */
} ty_notifications;

/* The callback for clCreateContext, whose `user_data` is a ty_notifications. A full list drops the
 * message. */
void CL_CALLBACK ty_receive_notification(const char *message, const void *details, size_t size,
                                         void *user_data);
/* Moves the oldest message to `message`, or returns false if there is none. */
bool ty_take_notification(ty_notifications *notifications, char message[TY_NOTIFICATION_BYTES]);

#endif
