/* The clock that a target sees, under KLEE and in every replay. Each reading is a millisecond after
 * the last, so that a loop which waits for the clock ends. */

#include <time.h>

/* Wednesday 18 June 2025, 12:00 UTC. Changing it changes coverage figures. */
#define START 1750248000

static struct timespec now(void) {
  static long readings;
  long milliseconds = __atomic_fetch_add(&readings, 1, __ATOMIC_RELAXED);
  return (struct timespec){START + milliseconds / 1000, milliseconds % 1000 * 1000000};
}
