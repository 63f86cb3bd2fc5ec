#include "choices.h"

static int marks;

/* It has a namesake in the other file. */
static void helper(void) {
  if (pick(2))
    marks++;
}

void shared(void) {
  if (pick(2))
    marks--;
}

/* Laid out as a parser generator does it. */
void elsewhere(void) {
  switch (pick(3)) {
  case 1:
#line 7 "grammar.y"
    if (pick(2)) helper();
#line 23 "elsewhere.c"
    break;
  case 2:
#line 19 "grammar.y"
    shared();
#line 28 "elsewhere.c"
    break;
  }
}
