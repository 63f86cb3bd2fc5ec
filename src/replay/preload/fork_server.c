/* Preloaded into the target for probes. It stops before the executable's own constructors, and forks
 * a run for each request. A run leaves its counters in shared memory, and writes no file.
 *
 * Requests arrive on standard input, and replies leave on standard error. fork_server.rs is the other
 * side, and starts the target with spare arguments, whose places a run fills. */

#define _GNU_SOURCE
#include <fcntl.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { GREETING = 0x6b6c6565, MOST_ARGUMENT_BYTES = 1 << 16, NUMBER_SHIFT = 40, TIMED_OUT = -1 };

/* Addresses are those of the executable's file. The spans follow. */
struct plan {
  uint64_t entry, root, spans;
};
struct span {
  uint64_t address, counters;
};
/* The arguments follow, each ending in a zero. */
struct request {
  uint32_t milliseconds, has_stdin, wants_numbers, bytes;
};
/* The counts follow. A target that forks has some for each of its processes. */
struct reply {
  int32_t status;
  uint32_t has_survivors, counts;
};
struct count {
  uint32_t counter, value;
};

static struct plan plan;
static struct span *spans;
static uintptr_t bias;
static struct shared {
  struct reply reply;
  struct count counts[];
} *shared;
static size_t capacity;
static int is_reporting;

static void leave(void) { syscall(SYS_exit_group, 1); }

static void receive(void *into, size_t size) {
  for (ssize_t got; size; into = (char *)into + got, size -= got)
    if ((got = read(STDIN_FILENO, into, size)) <= 0)
      leave();
}

static void answer(const void *from, size_t size) {
  for (ssize_t sent; size; from = (const char *)from + sent, size -= sent)
    if ((sent = write(STDERR_FILENO, from, size)) <= 0)
      leave();
}

static void *allocate(size_t size, int sharing) {
  void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, sharing | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED)
    leave();
  return memory;
}

static uint64_t *counters_of(const struct span *span) { return (uint64_t *)(bias + span->address); }

/* exit.c calls this too. It returns whether the counters need no file. */
__attribute__((visibility("hidden"))) int report_counters(void) {
  if (!is_reporting)
    return 0;
  uint32_t number = 0;
  for (const struct span *span = spans; span < spans + plan.spans; span++) {
    const uint64_t *counters = counters_of(span);
    for (size_t i = 0; i < span->counters; i++, number++) {
      if (!counters[i])
        continue;
      uint32_t place = __atomic_fetch_add(&shared->reply.counts, 1, __ATOMIC_RELAXED);
      if (place < capacity)
        shared->counts[place] = (struct count){number, counters[i] > UINT32_MAX ? UINT32_MAX : counters[i]};
    }
  }
  return 1;
}

/* It runs after the executable's destructors. */
__attribute__((destructor)) static void report_at_exit(void) { report_counters(); }

/* The files that this run writes then tell which counter is which, whatever the compiler. */
static void number_counters(void) {
  uint64_t number = 0;
  for (const struct span *span = spans; span < spans + plan.spans; span++)
    for (size_t i = 0; i < span->counters; i++)
      counters_of(span)[i] = ++number << NUMBER_SHIFT;
}

/* In GCC's runtime a list of objects is followed by the flag `dumped`. Clang's writes its files anyway. */
static void mark_as_written(void) {
  if (plan.root)
    *(unsigned *)(bias + plan.root + sizeof(void *)) |= 1;
}

/* The executable's entry point has yet to read argc and argv from the stack. */
static void set_arguments(int places, char **argv, char *word, const char *end) {
  int argc = 1;
  for (; word < end && argc < places; word += strlen(word) + 1)
    argv[argc++] = word;
  memset(argv + argc, 0, (places - argc) * sizeof *argv);
  ((long *)argv)[-1] = argc;
}

static void become_a_run(const struct request *request) {
  setpgid(0, 0);
  dup2(STDOUT_FILENO, STDERR_FILENO);
  close(STDIN_FILENO);
  if (chdir("work") || open(request->has_stdin ? "fd0" : "/dev/null", request->has_stdin ? O_RDWR : O_RDONLY))
    leave();
  is_reporting = !request->wants_numbers;
  if (is_reporting)
    mark_as_written();
  else
    number_counters();
}

static int await(pid_t run, uint32_t milliseconds, const sigset_t *child_ended) {
  const struct timespec limit = {milliseconds / 1000, milliseconds % 1000 * 1000000};
  int status;
  while (sigtimedwait(child_ended, NULL, &limit) > 0)
    if (waitpid(run, &status, WNOHANG) == run)
      return status;
  kill(-run, SIGKILL);
  kill(run, SIGKILL);
  waitpid(run, &status, 0);
  return TIMED_OUT;
}

static int has_survivors(void) {
  pid_t ended;
  while ((ended = waitpid(-1, NULL, WNOHANG)) > 0)
    continue;
  return ended == 0;
}

static void read_plan(void) {
  receive(&plan, sizeof plan);
  bias = getauxval(AT_ENTRY) - plan.entry;
  spans = allocate(plan.spans * sizeof *spans, MAP_PRIVATE);
  receive(spans, plan.spans * sizeof *spans);
  for (const struct span *span = spans; span < spans + plan.spans; span++)
    capacity += 2 * span->counters;
  shared = allocate(sizeof *shared + capacity * sizeof *shared->counts, MAP_SHARED);
}

/* glibc gives constructors the arguments of main. This one returns only in a run. */
__attribute__((constructor)) static void serve(int argc, char **argv) {
  if (!getenv("KLEETUNE_FORK_SERVER"))
    return;
  unsetenv("KLEETUNE_FORK_SERVER");
  unsetenv("LD_BIND_NOW");
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  answer(&(uint32_t){GREETING}, sizeof(uint32_t));
  read_plan();

  sigset_t child_ended, usual;
  sigemptyset(&child_ended);
  sigaddset(&child_ended, SIGCHLD);
  sigprocmask(SIG_BLOCK, &child_ended, &usual);
  static char words[MOST_ARGUMENT_BYTES];
  for (;;) {
    struct request request;
    receive(&request, sizeof request);
    if (request.bytes > sizeof words)
      leave();
    receive(words, request.bytes);
    shared->reply = (struct reply){0};
    pid_t run = fork();
    if (run < 0)
      leave();
    if (run == 0) {
      sigprocmask(SIG_SETMASK, &usual, NULL);
      set_arguments(argc, argv, words, words + request.bytes);
      become_a_run(&request);
      return;
    }
    int status = await(run, request.milliseconds, &child_ended);
    struct reply reply = {status, has_survivors(),  shared->reply.counts};
    if (reply.counts > capacity)
      reply.counts = capacity;
    answer(&reply, sizeof reply);
    answer(shared->counts, reply.counts * sizeof *shared->counts);
  }
}
