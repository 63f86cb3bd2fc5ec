/* Each condition that a plain run does not meet says what it needs. */
#include <assert.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

static int verbose, tracing, total;
static struct { int width, style; } settings;
static const struct option options[] = {{"verbose", no_argument, 0, 'v'}, {"style", required_argument, 0, 300}, {0}};

static void report(int is_wide) {
  if (is_wide) /* wide */
    total++;
}

int main(int argc, char **argv) {
  int letter, wide = 0, is_magic = 0;
  while ((letter = getopt_long(argc, argv, "qvw:", options, 0)) != -1)
    switch (letter) {
    case 'q': total++; break;
    case 'v':
      verbose = 1;
      break;
    case 'w': wide = 1; break;
    case 300: settings.style = 2; break;
    }
  if (verbose) /* verbose */
    total++;
  if (settings.style == 2) /* style */
    total++;
  report(wide);
  if (tracing) /* tracing */
    total++;
  const char *home = getenv("NEEDS_HOME");
  if (home) /* home */
    total++;
  char *copy = malloc(100);
  if (!copy) /* memory */
    return 1;
  if (strcmp(argv[1], "open sesame") == 0) /* word */
    total++;
  if (strlen(argv[1]) > 40) /* length */
    total++;
  if (argc > 7) /* count */
    total++;
  if (argv[1][0] * 3 == 21) /* arithmetic */
    is_magic = 1;
  if (is_magic) /* magic */
    total++;
  assert(total < 99); /* check */
  char *spare = 0;
  if (total < 50) free(spare = malloc(8)), spare = 0;
  if (spare) /* spare */
    total++;
  return 0;
}
