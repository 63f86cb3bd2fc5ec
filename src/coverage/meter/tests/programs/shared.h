static inline int clamp(int n) { return n < 0 ? 0 : n > 9 ? 9 : n; }

/* Inlined even without optimisation, so one block has lines in two files. */
static inline __attribute__((always_inline)) int is_odd(int n) {
  if (n & 1)
    return 1;
  return 0;
}

int classify(int n);
