/* Leaves functions in every unusual way. The argument chooses which. */
#include <setjmp.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "shared.h"

static jmp_buf landing;

static void descend(int depth, int n) {
  if (depth > 0)
    descend(depth - 1, n);
  else if (n == 3)
    exit(3);
  else if (n == 4 || n == 8)
    longjmp(landing, 1);
  if (is_odd(depth))
    classify(depth);
}

static void farewell(void) {
  if (chdir("/") != 0)
    abort();
}

int main(int argc, char **argv) {
  int n = argc > 1 ? atoi(argv[1]) : 0;
  atexit(farewell);
  if (n == 5 || n == 8) {
    pid_t child = fork();
    if (child == 0)
      return classify(7) ? 1 : 0;
    waitpid(child, 0, 0);
  }
  if (setjmp(landing) == 0) {
    for (int i = 0; i < 2; i++)
      descend(clamp(n), n);
  } else if (n > 4) {
    return 1;
  }
  return classify(n) > 0;
}
