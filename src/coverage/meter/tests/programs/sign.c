#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv) {
  int n = atoi(argv[argc - 1]);
  if (n == 99)
    _exit(0);
  if (n < 0)
    return 1;
  return 0;
}
