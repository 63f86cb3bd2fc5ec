/* Linked with the copy of the bitcode in which KLEE seeks a line. signals.rs is the other side. */

#include <stddef.h>
#include <stdint.h>

void klee_make_symbolic(void *, size_t, const char *);
void klee_warning(const char *);
void klee_report_error(const char *, int, const char *, const char *);
unsigned klee_is_symbolic(uintptr_t);
void klee_assume(uintptr_t);
void klee_prefer_cex(void *, uintptr_t);
long klee_get_valuel(long);

void _exit(int);
int open(const char *, int, ...);
int close(int);
long read(int, void *, size_t);
void *malloc(size_t);
void *calloc(size_t, size_t);
void *realloc(void *, size_t);
void *memcpy(void *, const void *, size_t);

static struct plan {
  uint32_t is_exhaustive, entry, depth, items, shared, length, route[MOST_STEPS];
} plan;
/* The next line of the route, and its position there. */
static uint32_t awaited, step;
static int is_loaded, has_doubted, has_failed_allocation;

/* A run from another function than main ignores the constructors. */
static int is_started = IS_FROM_MAIN;

static void load(void) {
  int file = open(PLAN_PATH, 0);
  if (read(file, &plan, sizeof plan) <= 0)
    klee_report_error(__FILE__, __LINE__, "the plan of the search is missing", "exec.err");
  close(file);
  awaited = plan.route[0];
  is_loaded = 1;
}

/* A path that can no longer come to the awaited line ends. It still gets its test, which may have
 * come nearer than any before. */
void __kleetune_check(const unsigned char *lines_ahead) {
  if (!is_loaded)
    load();
  if (is_started && !(lines_ahead[awaited / 8] >> awaited % 8 & 1))
    _exit(0);
}

/* KLEE writes one test for each message. */
void __kleetune_pass(uint32_t line) {
  if (!is_loaded)
    load();
  if (line != awaited || !is_started)
    return;
  if (++step == plan.length)
    klee_report_error(__FILE__, __LINE__,
                      has_failed_allocation ? "kleetune arrived: after a failed allocation"
                                            : "kleetune arrived: plainly",
                      "reach.err");
  awaited = plan.route[step];
}

/* klee_warning_once would stay silent if KLEE's runtime had used it first. */
void __kleetune_doubt(const char *message) {
  if (!is_loaded)
    load();
  if (plan.is_exhaustive && is_started && !has_doubted) {
    has_doubted = 1;
    klee_warning(message);
  }
}

/* Any one allocation of a path may fail. */
static int allocation_fails(void) {
  static uint16_t failing, count;
  if (!plan.is_exhaustive || !is_started || has_failed_allocation || count == UINT16_MAX)
    return 0;
  if (count++ == 0) {
    klee_make_symbolic(&failing, sizeof failing, "kleetune_failing_allocation");
    klee_prefer_cex(&failing, failing == 0);
  }
  if (failing == count)
    has_failed_allocation = 1;
  return has_failed_allocation;
}

void *__kleetune_malloc(size_t size) { return allocation_fails() ? NULL : malloc(size); }

void *__kleetune_calloc(size_t count, size_t size) {
  return allocation_fails() ? NULL : calloc(count, size);
}

void *__kleetune_realloc(void *old, size_t size) {
  return allocation_fails() ? NULL : realloc(old, size);
}

char *__kleetune_strndup(const char *text, size_t most) {
  size_t length = 0;
  while (length < most && text[length])
    length++;
  char *copy = __kleetune_calloc(length + 1, 1);
  return copy ? memcpy(copy, text, length) : NULL;
}

char *__kleetune_strdup(const char *text) { return __kleetune_strndup(text, SIZE_MAX); }

#if HAS_POSIX_RUNTIME
/* The beginning of the runtime's exe_file_system_t. */
extern struct {
  unsigned files;
  struct {
    unsigned size;
  } *input;
} __exe_fs;
extern void *stdin;
void setbuf(void *, char *);
#endif

/* Symbolic standard input has one size, so KLEE also chooses how much of its end to leave out. That
 * forks only when a read comes to it, which for a buffered stream would be the first. */
void __kleetune_enter_main(void) {
  static int has_entered;
  if (!is_loaded)
    load();
#if HAS_POSIX_RUNTIME
  if (!plan.is_exhaustive || !__exe_fs.input || has_entered++)
    return;
  uint32_t unused;
  klee_make_symbolic(&unused, sizeof unused, "kleetune_unused_stdin");
  klee_assume(unused <= __exe_fs.input->size);
  __exe_fs.input->size -= unused;
#if !CALLS_READ
  setbuf(stdin, NULL);
#endif
#endif
}
