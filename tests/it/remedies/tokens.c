/* Has a place for each kind of remedy. Its one real bug is the division in `share`. */
#include <stdio.h>
#include <stdlib.h>

static const int kinds[256] = {['0'] = 1, ['1'] = 1, ['a'] = 2, ['b'] = 2, ['/'] = 3};
static int strictness = 1;

static int kind_of(unsigned char letter) { return kinds[letter]; }

static void trace(int letter) {
  if (letter == 'T')
    puts("tracing");
}

static void fatal(void) __attribute__((noreturn));
static void fatal(void) { exit(3); }

static int is_valid(int letter) { return letter * strictness != 1000; }

static int share(int parts) { return 100 / parts; }

static void reserve(unsigned size) { free(malloc(size)); }

int main(int argc, char **argv) {
  const char *word = argv[1];
  if (!is_valid(word[1]))
    abort();
  switch (kind_of(word[0])) {
  case 1:
    reserve((unsigned char)word[1]);
    return 1;
  case 2:
    trace(word[1]);
    fatal();
  case 3:
    return share(word[1] - 'x');
  }
  return 0;
}
