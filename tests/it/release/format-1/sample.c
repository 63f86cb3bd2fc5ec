/* The tests' target: a tiny calculator with options, a parser and one crash.
 *
 *   cc -g -O0 --coverage sample.c -o sample
 *
 * Usage: sample [-a] [-q] [-v] [-h] [-nDIGITS] [-mMODE] [--sum] [--max] [FILE | -]...
 * It reads standard input when no file is named, and crashes on the argument -!.
 */
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static int absolute, quiet, verbose, limit = 99, mode = 'd', summary;
static int stack[4], depth;
static int *volatile nowhere;

static void say(const char *text) {
  if (!quiet && write(1, text, strlen(text)) < 0)
    quiet = 1;
}

static void crash(void) {
  *nowhere = 1;
}

static int is_digit(char c) { return c >= '0' && c <= '9'; }

static void read_limit(const char *digits) {
  for (limit = 0; is_digit(*digits) && limit < 1000; digits++)
    limit = limit * 10 + (*digits - '0');
  if (*digits)
    say("not a number\n");
  else if (limit == 0)
    say("nothing allowed\n");
}

static void read_long_option(const char *name) {
  if (strcmp(name, "sum") == 0)
    summary = '+';
  else if (strcmp(name, "max") == 0)
    summary = '>';
  else
    say("unknown long option\n");
}

static void read_option(const char *option) {
  switch (option[0]) {
  case 'a': absolute = 1; break;
  case 'q': quiet = 1; break;
  case 'v': verbose = 1; break;
  case 'h': say("usage: sample [OPTION]... [FILE]...\n"); break;
  case 'n': read_limit(option + 1); break;
  case '-': read_long_option(option + 1); break;
  case '!': crash(); break;
  case 'm':
    if (option[1] == 'x' || option[1] == 'o')
      mode = option[1];
    else
      say("unknown mode\n");
    break;
  default: say("unknown option\n");
  }
}

static void push(int value) {
  if (absolute && value < 0)
    value = -value;
  if (value > limit)
    value = limit;
  if (depth < 4)
    stack[depth++] = value;
  else
    say("stack full\n");
}

static void apply(char sign) {
  if (depth < 2) {
    say("stack empty\n");
    return;
  }
  int right = stack[--depth], left = stack[--depth];
  if (sign == '+')
    push(left + right);
  else if (sign == '-')
    push(left - right);
  else if (sign == '*')
    push(left * right);
  else if (right != 0)
    push(left / right);
  else
    say("division by zero\n");
}

static void parse(int file) {
  int in_comment = 0;
  char c;
  while (read(file, &c, 1) == 1 && c != 0) {
    if (in_comment)
      in_comment = c != '\n';
    else if (c == '#')
      in_comment = 1;
    else if (is_digit(c))
      push(c - '0');
    else if (c == '+' || c == '-' || c == '*' || c == '/')
      apply(c);
    else if (c == 'd' && depth > 0)
      push(stack[depth - 1]);
    else if (verbose)
      say("skipped\n");
  }
}

static void report(void) {
  int result = 0;
  for (int i = 0; i < depth; i++)
    if (summary == '+')
      result += stack[i];
    else if (summary != '>' || stack[i] > result)
      result = stack[i];
  if (mode == 'x')
    say(result > 15 ? "two hex digits\n" : "one hex digit\n");
  else if (mode == 'o')
    say(result > 7 ? "two octal digits\n" : "one octal digit\n");
  else
    say(result < 0 ? "negative\n" : "not negative\n");
}

int main(int argc, char **argv) {
  int files = 0;
  for (int i = 1; i < argc; i++) {
    if (argv[i][0] == '-' && argv[i][1]) {
      read_option(argv[i] + 1);
      continue;
    }
    int file = argv[i][0] == '-' ? 0 : open(argv[i], O_RDONLY);
    files++;
    if (file < 0)
      say("no such file\n");
    else
      parse(file);
  }
  if (files == 0)
    parse(0);
  report();
  return 0;
}
