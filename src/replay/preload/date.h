/* The clock that a target sees, under KLEE and in every replay. It starts at KLEETUNE_DATE, in seconds
 * since 1970. Each reading is a millisecond after the last, so that a loop which waits for the clock
 * ends. */

#include <stdlib.h>
#include <time.h>

/* By hand, since the name behind strtol varies between releases of libc. */
static time_t start(void) {
  static time_t seconds;
  if (!seconds) {
    time_t read = 0;
    for (const char *digit = getenv("KLEETUNE_DATE"); digit && '0' <= *digit && *digit <= '9'; digit++)
      read = 10 * read + (*digit - '0');
    seconds = read;
  }
  return seconds;
}

/* The target may clear its variables before it looks at the clock. */
__attribute__((constructor)) static void note_the_start(void) { start(); }

static struct timespec now(void) {
  static long readings;
  long milliseconds = __atomic_fetch_add(&readings, 1, __ATOMIC_RELAXED);
  return (struct timespec){start() + milliseconds / 1000, milliseconds % 1000 * 1000000};
}
