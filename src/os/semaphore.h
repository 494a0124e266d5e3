/* A reference-counted semaphore, which a driver's callback may post after its creator has been destroyed. */
#ifndef TY_OS_SEMAPHORE_H
#define TY_OS_SEMAPHORE_H

typedef struct ty_semaphore ty_semaphore;

/* Returns a semaphore with one reference, or null if memory runs out. */
[[nodiscard]] ty_semaphore *ty_semaphore_new(void);
ty_semaphore *ty_semaphore_ref(ty_semaphore *semaphore);
/* `semaphore` may be null. */
void ty_semaphore_unref(ty_semaphore *semaphore);
void ty_semaphore_post_and_unref(ty_semaphore *semaphore);
/* Returns once the semaphore is posted, a signal arrives, or `seconds` have passed. `seconds` must be less
 * than 1. */
void ty_semaphore_wait(ty_semaphore *semaphore, double seconds);

#endif
