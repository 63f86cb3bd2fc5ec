/* Reading target.txt and test.txt. Each line is a key, a value in quotes with C's escapes, and for
 * a file its status. */

#pragma once
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct description {
  const char *path;
  FILE *file;
  int line;
};

struct entry {
  const struct description *from;
  char *key, *value, *rest;
};

struct file_status {
  char kind[16];
  unsigned mode, links;
  /* A file without times is as new as the test's run. */
  int has_times;
  long long accessed, modified;
};

/* Where a failure is reported. */
static int complaints = 2;

static void check(int holds, const char *subject) {
  if (!holds) {
    dprintf(complaints, "run.sh: %s: %s\n", subject, strerror(errno));
    exit(1);
  }
}

static int is(const char *a, const char *b) { return !strcmp(a, b); }

/* The runner is short-lived, so nothing is freed. */
__attribute__((format(printf, 1, 2))) static char *text(const char *format, ...) {
  char *result;
  va_list values;
  va_start(values, format);
  check(vasprintf(&result, format, values) >= 0, "vasprintf");
  va_end(values);
  return result;
}

static void refuse(const struct description *description) {
  fprintf(stderr, "run.sh: %s:%d: this line is not in the form that README.txt describes\n",
          description->path, description->line);
  exit(1);
}

static struct description open_description(const char *path) {
  FILE *file = fopen(path, "re");
  check(file != NULL, path);
  return (struct description){path, file, 0};
}

/* Decodes in place the value that begins at `start`. Returns what follows its closing quote. */
static char *unescape(char *start) {
  char *in = start, *out = start;
  while (*in != '"') {
    if (!*in)
      return NULL;
    if (*in != '\\') {
      *out++ = *in++;
    } else if (*++in >= '0' && *in <= '7') {
      int byte = 0;
      for (int digits = 0; digits < 3 && *in >= '0' && *in <= '7'; digits++)
        byte = byte * 8 + *in++ - '0';
      *out++ = byte;
    } else if (*in && strchr("nt\\\"", *in)) {
      *out++ = *in == 'n' ? '\n' : *in == 't' ? '\t' : *in;
      in++;
    } else {
      return NULL;
    }
  }
  *out = 0;
  return in + 1;
}

static int next_entry(struct description *description, struct entry *entry) {
  for (;;) {
    char *line = NULL;
    size_t capacity = 0;
    if (getline(&line, &capacity, description->file) < 0)
      return 0;
    description->line++;
    if (strchr("#\r\n", *line))
      continue;
    char *space = strchr(line, ' ');
    char *rest = space && space[1] == '"' ? unescape(space + 2) : NULL;
    if (!rest)
      refuse(description);
    *space = 0;
    *entry = (struct entry){description, line, space + 2, rest};
    return 1;
  }
}

static struct file_status status_of(const struct entry *entry) {
  struct file_status status = {.links = 1};
  int fields = sscanf(entry->rest, " %15s mode=%o links=%u accessed=%lld modified=%lld", status.kind,
                      &status.mode, &status.links, &status.accessed, &status.modified);
  if (fields != 2 && fields != 5)
    refuse(entry->from);
  status.has_times = fields == 5;
  return status;
}
