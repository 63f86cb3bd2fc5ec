/* Small programs with known answers. `//// NAME` begins one, and `//// NAME from FUNCTION` one that is
 * searched from that function. Each marks its lines:
 *
 *   reachable     some input, or some call of the function, comes there
 *   unreachable   none does
 *   beyond        reachable, but only in a way that KLEE does not try; it must never be called infeasible
 */
#include <setjmp.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static inline int number(void) {
  int value = 0;
  return read(0, &value, sizeof value) == sizeof value ? value : 0;
}

//// contradiction
int main(void) {
  int x = number();
  printf("%d\n", x);
  if (x > 10 && x < 5)
    puts("never"); // unreachable
  if (x == 0x12345678)
    puts("magic"); // reachable
  return 0;
}

//// parity
int main(void) {
  unsigned x = number();
  if (x * 2 == 7)
    puts("odd"); // unreachable
  if (x * 3 == 7)
    puts("wraps"); // reachable
  return 0;
}

//// password
int main(int argc, char **argv) {
  if (argc == 2 && !strcmp(argv[1], "open-sesame-please"))
    puts("welcome"); // reachable
  return 0;
}

//// arguments
int main(int argc, char **argv) {
  if (argc < 2)
    return 2; // reachable
  if (argc == 6)
    puts("five"); // reachable
  if (argv[1][0] == 'a' && argv[1][0] == 'b')
    puts("never"); // unreachable
  return 0;
}

//// short_input
int main(void) {
  char bytes[3];
  if (read(0, bytes, 3) == 2)
    puts("two bytes"); // reachable
  return 0;
}

//// long_header
int main(void) {
  char header[100];
  if (read(0, header, 100) != 100)
    return 1;
  if (header[99] == 'Z')
    puts("found"); // reachable
  return 0;
}

//// counted_loop
int main(void) {
  int sum = 0, n = number() & 15;
  for (int i = 0; i < n; i++)
    sum += 2;
  if (sum == 22)
    puts("eleven"); // reachable
  if (sum == 23)
    puts("odd"); // unreachable
  return 0;
}

//// endless_loop_after
int main(void) {
  unsigned x = number();
  if ((x & 1) && (x & 3) == 2)
    puts("never"); // unreachable
  while (x > 1)
    x = x & 1 ? 3 * x + 1 : x / 2;
  return 0;
}

//// hang_after
int main(void) {
  if (number() == 77) {
    puts("stuck"); // reachable
    for (;;) {}
  }
  return 0;
}

//// crash_after
int main(void) {
  int x = number(), *volatile nowhere = NULL, armed = 0;
  if (x == 4242)
    armed = 1; // reachable
  if (armed) {
    *nowhere = 1; // reachable
    puts("survived"); // unreachable
  }
  return 0;
}

//// state_machine
int main(void) {
  int state = 0, letter;
  while ((letter = getchar()) != EOF && letter == "key"[state])
    if (++state == 3)
      return puts("unlocked"); // reachable
  return 0;
}

//// calls
static int clamp(int x) { return x < 0 ? 0 : x > 9 ? 9 : x; }
static void report(int digit) {
  if (digit > 9)
    puts("no digit"); // unreachable
  if (digit == 7)
    puts("seven"); // reachable
}
int main(void) {
  report(clamp(number()));
  return 0;
}

//// exit_in_call
static void leave(int status) { exit(status); }
int main(void) {
  if (number() == 9) {
    leave(1);
    puts("left already"); // unreachable
  }
  return 0;
}

//// second_call
static int calls;
static void count(int x) {
  if (++calls == 2 && x == 31)
    puts("second"); // reachable
}
int main(void) {
  int x = number();
  count(x);
  count(x);
  return 0;
}

//// recursion
static int depth(unsigned n) { return n ? 1 + depth(n / 2) : 0; }
int main(void) {
  int bits = depth(number() & 255);
  if (bits == 6)
    puts("six"); // reachable
  if (bits == 9)
    puts("nine"); // unreachable
  return 0;
}

//// never_called
void unused(void) {
  puts("alone"); // unreachable
}
int main(void) { return number() == 3; }

//// switch_cases
int main(void) {
  switch (number() & 3) {
  case 2:
    puts("two"); // reachable
    break;
  case 4:
    puts("four"); // unreachable
  }
  return 0;
}

//// pointer_table
static void add(int x) {
  if (x == 1000)
    puts("add"); // reachable
}
static void drop(int x) {
  if (x % 2 == 0)
    puts("even"); // unreachable
}
static void (*const table[])(int) = {add, drop};
int main(void) {
  int x = number();
  table[x & 1](x);
  return 0;
}

//// callback
static int compare(const void *one, const void *other) {
  if (*(int *)one + *(int *)other == 50)
    puts("fifty"); // reachable
  return *(int *)one < *(int *)other ? -1 : 1;
}
int main(void) {
  int items[] = {number() & 255, 8};
  qsort(items, 2, sizeof(int), compare);
  return 0;
}

//// exit_handler
static int code;
static void farewell(void) {
  if (code == 13)
    puts("unlucky"); // reachable
}
int main(void) {
  atexit(farewell);
  code = number();
  return 0;
}

//// built_list
struct node { int value; struct node *next; };
int main(void) {
  struct node *list = NULL;
  for (int count = number() & 3; count > 0; count--) {
    struct node *node = malloc(sizeof *node);
    if (!node)
      return 1;
    *node = (struct node){count, list};
    list = node;
  }
  if (list && list->next && list->next->next)
    puts("three"); // reachable
  if (list && list->value != 1)
    puts("never"); // unreachable
  return 0;
}

//// fixed_global
static int limit = 10;
int main(void) {
  int x = number();
  if (x < limit && x > 20)
    puts("never"); // unreachable
  return 0;
}

//// float_constant
int main(void) {
  double half = 0.5;
  int x = number();
  if (half * 4 == 2 && x == 3)
    puts("exact"); // reachable
  if (half * 4 > 2.5)
    puts("never"); // unreachable
  return 0;
}

//// float_input
int main(void) {
  double x = number();
  if (x > 1000.5 && x < 1001.5)
    puts("narrow"); // reachable
  return 0;
}

//// parameters from check
int check(int a, unsigned char b, bool c) {
  if (a == -17 && b == 200 && c)
    return 1; // reachable
  if (b > 100 && b < 50)
    return 2; // unreachable
  return 0;
}
int main(void) { return check(0, 0, false); }

//// text from parse
static int parse(const char *text) {
  if (text && !strcmp(text, "a rather long word"))
    return 1; // reachable
  if (text && text[0] == 'x' && !text[0])
    return 2; // unreachable
  return 0;
}
int main(void) { return parse(""); }

//// list from walk
struct node { int value; struct node *next; };
int walk(struct node *list) {
  int length = 0;
  for (struct node *it = list; it; it = it->next)
    length++;
  if (length == 5 && list->next->value == 42)
    return 1; // reachable
  if (length > 0 && !list)
    return 2; // unreachable
  return 0;
}
int main(void) { return walk(NULL); }

//// ring from is_ring
struct ring { struct ring *next, *previous; };
int is_ring(struct ring *ring) {
  if (ring && ring->next && ring->next != ring && ring->next->previous == ring)
    return 1; // reachable
  return 0;
}
int main(void) { return is_ring(NULL); }

//// aliases from both
int both(int *one, int *other) {
  *one = 1;
  *other = 2;
  if (*one == 2)
    return 1; // reachable
  if (*other == 1)
    return 2; // unreachable
  return 0;
}
int main(void) { return both(&(int){0}, &(int){0}); }

//// globals from status
static int mode;
static struct { char name[8]; struct { unsigned ready : 1, level : 3; } *flags; } device;
static const int largest = 7;
static int level(void) { return device.flags->level; }
int status(void) {
  if (mode == 3 && device.name[2] == 'k' && level() == 5)
    return 1; // reachable
  if (level() > largest)
    return 2; // unreachable
  return 0;
}
int main(void) { return mode ? status() : 0; }

//// by_value from area
struct box { long width, height, depth; char *label; };
struct pair { int low, high; };
struct box area(struct box box, struct pair range) {
  if (box.depth == 9 && range.high == box.width && box.label && box.label[1] == '!')
    box.height = 1; // reachable
  return box;
}
int main(void) { return area((struct box){0}, (struct pair){0}).width; }

//// given_function from apply
int apply(int (*test)(int), int x) {
  if (test && test(x) == 99)
    return 1; // reachable
  return 0;
}
int main(void) { return apply(NULL, 0); }

//// scanned
int main(void) {
  int x;
  if (scanf("%d", &x) == 1 && x == 73)
    puts("read"); // reachable
  return 0;
}

//// inner_pointers from span
struct reader { char buffer[8], *cursor; };
int span(struct reader *reader, const char *start, const char *end) {
  if (start) {
    if (end - start == 3)
      return 1; // beyond
  } else if (reader && reader->cursor == reader->buffer + 2) {
    return 2; // beyond
  }
  return 0;
}
int main(void) { return span(NULL, NULL, NULL); }

//// not_tried
static char *(*look_up)(const char *) = getenv;
static jmp_buf back;
int main(void) {
  char small[4] = "abc";
  switch (number()) {
  case 1:
    if (getenv("SECRET"))
      puts("variable"); // beyond
    break;
  case 2:
    if (time(NULL) == 123456)
      puts("time"); // beyond
    break;
  case 3:
    if (!malloc(10))
      puts("no memory"); // beyond
    break;
  case 4:
    if (fopen("/etc/no-such-file", "r"))
      puts("file"); // beyond
    break;
  case 5:
    if (setjmp(back))
      return puts("jumped"); // beyond
    longjmp(back, 1);
  case 7:
    if (look_up("SECRET"))
      puts("through a pointer"); // beyond
    break;
  case 6:
    small[0] = ((volatile char *)small)[5];
    puts("read past the end"); // beyond
  }
  return 0;
}

//// hard_hash
int main(void) {
  unsigned char bytes[32];
  unsigned long hash = 5381;
  if (read(0, bytes, 32) != 32)
    return 1;
  for (int round = 0; round < 2000; round++)
    hash = (hash ^ bytes[round % 32]) * 1099511628211 + (hash >> 29);
  if (hash % 1000003 == 17)
    puts("preimage"); // beyond
  return 0;
}
