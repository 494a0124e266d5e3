#include "runtime/notification.h"

#include <stdio.h>
#include <string.h>

void CL_CALLBACK ty_receive_notification(const char *message, const void *, size_t, void *user_data) {
  ty_notifications *notifications = user_data;
  ty_mutex_lock(&notifications->mutex);
  if (notifications->count < TY_MAX_NOTIFICATIONS) {
    snprintf(notifications->messages[notifications->count], TY_NOTIFICATION_BYTES, "%s", message);
    notifications->count++;
  }
  ty_mutex_unlock(&notifications->mutex);
}

bool ty_take_notification(ty_notifications *notifications, char message[TY_NOTIFICATION_BYTES]) {
  if (notifications->count == 0) return false;
  ty_mutex_lock(&notifications->mutex);
  memcpy(message, notifications->messages[0], TY_NOTIFICATION_BYTES);
  memmove(notifications->messages[0], notifications->messages[1],
          --notifications->count * TY_NOTIFICATION_BYTES);
  ty_mutex_unlock(&notifications->mutex);
  return true;
}
