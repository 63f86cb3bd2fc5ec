#include "shared.h"

#define SIGNS static int up(int n) { return n > 0 && n < 5; } static int down(int n) { if (n < 3) return 1; return 0; }
SIGNS

static int sum(int a, int b) { return a + b; }

static int jump(int n) {
  static void *targets[] = {&&zero, &&one, &&done};
  goto *targets[n % 3];
zero:
  if (n++ > 2)
    goto *targets[n % 3];
one:
  n += 2;
done:
  return n;
}

int classify(int n) {
  int score = 0;
  switch (n) {
  case 0:
    score++;
  case 1:
  case 2:
    score += up(n);
    break;
  case 7:
    return down(n);
  default:
    score = clamp(n);
  }
  for (int i = 0; i < n; i++) if (is_odd(i) || i == 4) score++;
  if (sum(score,
          sum(n, 1))
      > 6)
    score = jump(n);
  do {
    score -= 3;
  } while (score > 0 &&
           n != 8);
#line 500 "grammar.y"
  if (score == -1)
    return 1;
  return score;
}

int never_called(int n) { return n ? up(n) : down(n); }
