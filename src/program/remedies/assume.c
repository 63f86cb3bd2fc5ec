/* What an assumption can use. None of it forks on the input's bytes. */

#include <stddef.h>

void klee_warning(const char *);
void klee_silent_exit(int);
unsigned klee_is_symbolic(__UINTPTR_TYPE__);

int open(const char *, int, ...);
int close(int);
long read(int, void *, size_t);
long lseek(int, long, int);
size_t strlen(const char *);
int strcmp(const char *, const char *);
int strncmp(const char *, const char *, size_t);

/* An argument, or "" if there are fewer. */
#define arg(number) ((number) < argc ? argv[number] : "")

/* Whether a character is in a set such as "a-z0-9_". */
static int one_of(int c, const char *set) {
  const unsigned char *next = (const unsigned char *)set;
  int found = 0;
  for (; *next; next++) {
    unsigned low = *next;
    if (next[1] == '-' && next[2])
      next += 2;
    found |= (unsigned)c - low <= *next - low;
  }
  return found;
}

/* Whether all characters of a string are in the set. A symbolic argument has a concrete end. */
static int only(const char *text, const char *set) {
  int holds = 1, has_ended = 0;
  for (; klee_is_symbolic(*text) || *text; text++) {
    has_ended |= *text == 0;
    holds &= has_ended | one_of((unsigned char)*text, set);
  }
  return holds;
}

/* The next two leave the file at its start. */
static int byte_at(int descriptor, long offset) {
  unsigned char byte;
  int is_there = lseek(descriptor, offset, 0) == offset && read(descriptor, &byte, 1) == 1;
  lseek(descriptor, 0, 0);
  return is_there ? byte : -1;
}

static int bytes_only(int descriptor, const char *set) {
  unsigned char byte;
  int holds = 1;
  /* What was read of a pipe could not be put back. */
  if (lseek(descriptor, 0, 0) != 0)
    return holds;
  while (read(descriptor, &byte, 1) == 1)
    holds &= one_of(byte, set);
  lseek(descriptor, 0, 0);
  return holds;
}

/* A byte of standard input, or -1 past its end. */
static int input(long offset) { return byte_at(0, offset); }
static int input_only(const char *set) { return bytes_only(0, set); }

static int file(const char *name, long offset) {
  int descriptor = open(name, 0);
  if (descriptor < 0)
    return -1;
  int byte = byte_at(descriptor, offset);
  close(descriptor);
  return byte;
}

static int file_only(const char *name, const char *set) {
  int descriptor = open(name, 0);
  if (descriptor < 0)
    return 1;
  int holds = bytes_only(descriptor, set);
  close(descriptor);
  return holds;
}
