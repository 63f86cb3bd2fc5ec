/* Preloaded into every replay, so that temporary files go to the working folder. Some programs put
 * them in /tmp whatever TMPDIR says, and Landlock forbids that: gcal would cover less under it
 * than under bubblewrap. */

#define _GNU_SOURCE
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

char *tmpnam(char name[L_tmpnam]) {
  static char own[L_tmpnam];
  static unsigned names;
  name = name ? name : own;
  do
    snprintf(name, L_tmpnam, "./tmp%06u", __atomic_fetch_add(&names, 1, __ATOMIC_RELAXED));
  while (access(name, F_OK) == 0);
  return name;
}

int mkostemp(char *pattern, int flags) {
  /* The caller's buffer cannot grow, so the new folder is spelt at the same length. */
  if (strncmp(pattern, "/tmp/", 5) == 0)
    memcpy(pattern, ".////", 5);
  return mkostemps(pattern, 0, flags);
}

int mkstemp(char *pattern) { return mkostemp(pattern, 0); }

FILE *tmpfile(void) {
  char name[] = "tmpXXXXXX";
  int file = mkstemp(name);
  if (file < 0)
    return NULL;
  unlink(name);
  return fdopen(file, "w+b");
}

#ifdef __GLIBC__
int mkostemp64(char *pattern, int flags) { return mkostemp(pattern, flags); }
int mkstemp64(char *pattern) { return mkstemp(pattern); }
FILE *tmpfile64(void) { return tmpfile(); }
#endif
