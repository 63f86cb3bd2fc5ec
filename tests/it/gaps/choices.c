#include "choices.h"

const char *digits;

int pick(int ways) {
  putchar('0' + ways);
  return *digits++ - '0';
}

static void helper(void) {
  if (pick(2))
    shared();
}

static void quit(void) { exit(0); }

/* Whatever follows a call lies behind the one way that returns. */
static void guard(void) {
  if (pick(2))
    return;
  quit();
}

static int left(int n) { return pick(2) ? n + 1 : n * 3; }
static int right(int n) { if (pick(2)) helper(); return n; }
static int (*const table[])(int) = {left, right};

static void descend(int ways) {
  if (pick(ways)) descend(1);
}

static void first(void) { if (pick(2)) digits += 0, quit(); }
static void second(void) { if (pick(2)) quit(); }

int main(int argc, char **argv) {
  int turns = 2;
  digits = argv[argc - 1];
  switch (pick(6)) {
  case 0:
    guard();
    elsewhere();
    break;
  case 1:
    if (pick(2) || pick(2))
      helper();
    break;
  case 2:
    table[pick(2)](1);
    break;
  case 3:
    if (pick(2)) first(); else second();
    /* Falls through. */
  case 4:
    while (pick(turns)) descend(turns--);
    break;
  default:
    if (pick(2) &&
        pick(2))
      goto done;
    shared();
  }
  if (pick(2))
    return 1;
done:
  return 0;
}
