#ifndef TY_OS_CLOCK_H
#define TY_OS_CLOCK_H

/* Returns the seconds on a monotonic clock. */
double ty_get_time(void);

/* Sleeps for `seconds`. A signal ends the sleep early. */
void ty_sleep(double seconds);

#endif
