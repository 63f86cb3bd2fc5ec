/* Preloaded into KLEE, so that the target sees the date that its replays will see.
 *
 * KLEE passes the target's calls on to libc from code that it generates, and its POSIX runtime
 * builds every other clock on gettimeofday. Only those calls get the fixed date. KLEE itself, its
 * solver and any wrapper call from a file that was loaded, and keep the real one. */

#define _GNU_SOURCE
#include <link.h>
#include <stdint.h>
#include <sys/time.h>

#include "date.h"

static int holds(struct dl_phdr_info *object, size_t size, void *address) {
  (void)size;
  for (int i = 0; i < object->dlpi_phnum; i++) {
    const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
    uintptr_t offset = (uintptr_t)address - object->dlpi_addr - segment->p_vaddr;
    if (segment->p_type == PT_LOAD && offset < segment->p_memsz)
      return 1;
  }
  return 0;
}

static struct timespec date_for(void *caller) {
  if (!dl_iterate_phdr(holds, caller))
    return now();
  struct timespec real;
  clock_gettime(CLOCK_REALTIME, &real);
  return real;
}

time_t time(time_t *out) {
  time_t seconds = date_for(__builtin_return_address(0)).tv_sec;
  if (out)
    *out = seconds;
  return seconds;
}

/* Defined under another name, because the header's prototype varies between releases of libc. */
int fixed_gettimeofday(struct timeval *out, struct timezone *zone) __asm__("gettimeofday");
int fixed_gettimeofday(struct timeval *out, struct timezone *zone) {
  struct timespec reading = date_for(__builtin_return_address(0));
  if (out)
    *out = (struct timeval){reading.tv_sec, reading.tv_nsec / 1000};
  if (zone)
    *zone = (struct timezone){0, 0};
  return 0;
}
