#include "shapes.hpp"

static int seed = halve(6) > 2 ? 1 : 2;

int risky(int n) {
  Guard guard(seed);
  if (n == 3)
    throw n;
  if (n == 4)
    throw 0.5;
  return larger(n, 2) + larger<char>(n, 6) + halve(n);
}
