/* Linked with the shipped models under the names `model_…`. It fails where one differs from libc. */
#include <assert.h>
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

int model_strcmp(const char *, const char *);
int model_memcmp(const void *, const void *, size_t);
int model_tolower(int);
int model_toupper(int);
long model_strtol(const char *, char **, int);
double model_strtod(const char *, char **);

int klee_get_value_i32(int value) { return value; }
void klee_assume(unsigned long holds) { assert(holds); }

static int sign(int number) { return (number > 0) - (number < 0); }

int main(void) {
  static const char texts[][8] = {"", "-", "7", "-42x", "19.25", "-.5", "fF", "z@", "9:", "\xe9"};
  for (int c = -1; c < 256; c++)
    assert(model_tolower(c) == tolower(c) && model_toupper(c) == toupper(c));
  for (const char(*a)[8] = texts; a < texts + 10; a++) {
    char *ours, *theirs;
    for (int base = 2; base <= 36; base++)
      assert(model_strtol(*a, &ours, base) == strtol(*a, &theirs, base) && ours == theirs);
    assert(model_strtod(*a, &ours) == strtod(*a, &theirs) && ours == theirs);
    for (const char(*b)[8] = texts; b < texts + 10; b++) {
      assert(sign(model_strcmp(*a, *b)) == sign(strcmp(*a, *b)));
      assert(sign(model_memcmp(*a, *b, 3)) == sign(memcmp(*a, *b, 3)));
    }
  }
  return 0;
}
