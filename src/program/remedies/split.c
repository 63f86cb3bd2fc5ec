/* Forks on a symbolic value, so that each path goes on with a concrete one. */

typedef unsigned long long value;

unsigned klee_is_symbolic(__UINTPTR_TYPE__);
long long klee_get_value_i64(long long);
void klee_assume(__UINTPTR_TYPE__);

/* The listed cases, and then so many that the solver chooses. A seed's value is the first of those. */
static value by_cases(value x, const value *cases, unsigned listed, unsigned chosen) {
  if (!klee_is_symbolic(x))
    return x;
  for (unsigned i = 0; i < listed; i++)
    if (x == cases[i])
      return cases[i];
  for (;;) {
    value example = klee_get_value_i64(x);
    if (--chosen == 0)
      klee_assume(x == example);
    if (x == example)
      return example;
  }
}

/* Neighbouring indices of a table that have one content. */
struct run {
  unsigned first, last;
};

/* Forks once for each content that the index can lead to, and returns the first index with that
   content. The runs of content N are those from starts[N] to starts[N + 1]. The path keeps only
   comparisons of the index, so the solver never sees the table. Halving gives all contents the
   same depth, and so the same chance in KLEE's search. */
static value by_content(value index, unsigned size, const struct run *runs, const unsigned *starts,
                        unsigned contents) {
  /* KLEE reports an index out of bounds when the target uses it. */
  if (!klee_is_symbolic(index) || index >= size)
    return index;
  unsigned narrow = index, low = 0, high = contents;
  while (high - low > 1) {
    unsigned middle = (low + high) / 2;
    int is_below = 0;
    for (unsigned i = starts[low]; i < starts[middle]; i++)
      is_below |= narrow - runs[i].first <= runs[i].last - runs[i].first;
    if (is_below)
      high = middle;
    else
      low = middle;
  }
  return runs[starts[low]].first;
}
