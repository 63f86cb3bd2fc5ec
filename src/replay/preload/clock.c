/* Preloaded into every replay, so that a target which reads the date takes the same branches on
 * any day. */

#define _GNU_SOURCE
#include <sys/syscall.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#include "date.h"

time_t time(time_t *out) {
  time_t seconds = now().tv_sec;
  if (out)
    *out = seconds;
  return seconds;
}

/* Defined under another name, because the header's prototype varies between releases of libc. */
int fixed_gettimeofday(struct timeval *out, struct timezone *zone) __asm__("gettimeofday");
int fixed_gettimeofday(struct timeval *out, struct timezone *zone) {
  struct timespec reading = now();
  if (out)
    *out = (struct timeval){reading.tv_sec, reading.tv_nsec / 1000};
  if (zone)
    *zone = (struct timezone){0, 0};
  return 0;
}

int clock_gettime(clockid_t clock, struct timespec *out) {
  if (clock != CLOCK_REALTIME && clock != CLOCK_REALTIME_COARSE)
    return syscall(SYS_clock_gettime, clock, out);
  *out = now();
  return 0;
}

int timespec_get(struct timespec *out, int base) {
  if (base != TIME_UTC)
    return 0;
  *out = now();
  return base;
}
