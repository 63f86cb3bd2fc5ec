/* Runs one test of the suite as the campaign did, and prints how it ended. run.sh compiles this.
 *
 *   runner SUITE TEST BINARY FIXTURES COUNTERS show|hide WORK bubblewrap|landlock|none
 *   runner --try-landlock
 *
 * It exits with 0 if the target exited, 10 if a signal ended it, and 11 if a limit did. */

#define _GNU_SOURCE
#include "confine.h"
#include "description.h"
#include "files.h"
#include "watch.h"

#include <sys/mman.h>
#include <sys/personality.h>
#include <sys/resource.h>

enum { SIGNALLED = 10, STOPPED = 11 };

/* It ends with a null pointer, as execve wants. */
struct list {
  char **items;
  size_t length;
};

static struct list arguments, environment;
static int standard_input = -1, standard_output = -1;
static double time_limit;

static void append(struct list *list, char *item) {
  list->items = realloc(list->items, (list->length + 2) * sizeof *list->items);
  check(list->items != NULL, "realloc");
  list->items[list->length++] = item;
  list->items[list->length] = NULL;
}

/* The first value that a variable is given holds. Returns where that is. */
static char **add_variable(char *assignment) {
  size_t name = strcspn(assignment, "=") + 1;
  for (size_t i = 0; i < environment.length; i++)
    if (!strncmp(environment.items[i], assignment, name))
      return &environment.items[i];
  append(&environment, assignment);
  return &environment.items[environment.length - 1];
}

static void add_libraries(const char *folder) {
  char **path = add_variable("LD_LIBRARY_PATH=");
  *path = text("%s%s%s", *path, is(*path, "LD_LIBRARY_PATH=") ? "" : ":", folder);
}

/* Does what `name` in `folder` says. The working folder is the target's. */
static void follow(const char *folder, const char *name) {
  struct description description = open_description(text("%s/%s", folder, name));
  for (struct entry entry; next_entry(&description, &entry);) {
    if (is(entry.key, "name")) {
      arguments.items[0] = entry.value;
    } else if (is(entry.key, "argument")) {
      append(&arguments, entry.value);
    } else if (is(entry.key, "variable")) {
      add_variable(entry.value);
    } else if (is(entry.key, "inherit")) {
      if (getenv(entry.value))
        add_variable(text("%s=%s", entry.value, getenv(entry.value)));
    } else if (is(entry.key, "libraries")) {
      add_libraries(entry.value);
    } else if (is(entry.key, "objects")) {
      add_variable(text("KTEST_FILE=%s/%s", folder, entry.value));
    } else if (is(entry.key, "seconds")) {
      time_limit = atof(entry.value);
    } else if (is(entry.key, "file")) {
      make_named_file(entry.value, text("%s/files/%s", folder, entry.value), status_of(&entry));
    } else if (is(entry.key, "stdin")) {
      standard_input = make_file("fd0", text("%s/%s", folder, entry.value), status_of(&entry));
    } else if (is(entry.key, "stdout")) {
      standard_output = make_file("fd1", text("%s/%s", folder, entry.value), status_of(&entry));
    } else {
      refuse(&description);
    }
  }
}

static void limit(int resource, rlim_t most) {
  struct rlimit old;
  check(!getrlimit(resource, &old), "getrlimit");
  most = most < old.rlim_max ? most : old.rlim_max;
  check(!setrlimit(resource, &(struct rlimit){most, most}), "setrlimit");
}

/* Gives this process all that the target inherits. */
static void prepare_process(int output) {
  check(!setpgid(0, 0), "setpgid");
  check(dup2(standard_input >= 0 ? standard_input : open("/dev/null", O_RDONLY), 0) == 0 &&
            dup2(standard_output >= 0 ? standard_output : output, 1) == 1 && dup2(output, 2) == 2,
        "the target's streams");
  for (int file = 3; file < 1024; file++)
    fcntl(file, F_SETFD, FD_CLOEXEC);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, NULL);
  for (int number = 1; number < NSIG; number++)
    signal(number, SIG_DFL);
  limit(RLIMIT_FSIZE, 64 << 20);
  limit(RLIMIT_STACK, 8 << 20);
  limit(RLIMIT_NOFILE, 1024);
  limit(RLIMIT_CORE, 0);
  /* Some containers forbid it. Only a target whose path depends on addresses will notice. */
  personality(ADDR_NO_RANDOMIZE);
}

/* Forks into a new session, away from the user's terminal. The child does not lead that session:
 * a leader that opens a test's terminal is killed when that input ends. */
static pid_t fork_into_session(void) {
  pid_t *child = mmap(NULL, sizeof *child, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  check(child != MAP_FAILED, "mmap");
  check(!prctl(PR_SET_CHILD_SUBREAPER, 1), "becoming a subreaper");
  pid_t leader = fork();
  if (leader == 0) {
    pid_t forked = setsid() < 0 ? -1 : fork();
    if (forked == 0)
      return 0;
    *child = forked;
    _exit(0);
  }
  check(leader > 0 && waitpid(leader, NULL, 0) == leader && *child > 0, "fork");
  return *child;
}

/* A target that cannot be confined or started is not run, and must not pass for one that failed. */
static pid_t start(const char *binary, int output, const char *sandbox, const char *counters) {
  int trouble[2];
  check(!pipe2(trouble, O_CLOEXEC), "pipe");
  pid_t target = fork_into_session();
  if (target == 0) {
    complaints = trouble[1];
    prepare_process(output);
    confine(sandbox, ".", counters);
    execve(binary, arguments.items, environment.items);
    check(0, binary);
  }
  close(trouble[1]);
  close(output);
  char complaint[4096];
  ssize_t length = read(trouble[0], complaint, sizeof complaint);
  if (length > 0) {
    fwrite(complaint, 1, length, stderr);
    exit(1);
  }
  return target;
}

/* Past what the target wrote lie the bytes that the file began with. */
static void show_written(int file) {
  char chunk[4096];
  off_t end = lseek(file, 0, SEEK_CUR);
  for (off_t shown = 0, length; shown < end; shown += length) {
    length = end - shown < (off_t)sizeof chunk ? end - shown : (off_t)sizeof chunk;
    if ((length = pread(file, chunk, length, shown)) <= 0)
      return;
    show(chunk, length);
  }
}

static int report(const char *test, struct ending ending) {
  if (ending.limit) {
    printf("%s: stopped at the limit on %s\n", test, ending.limit);
    return STOPPED;
  }
  if (WIFSIGNALED(ending.status)) {
    int number = WTERMSIG(ending.status);
    printf("%s: ended by signal %d (%s)\n", test, number, strsignal(number));
    return SIGNALLED;
  }
  printf("%s: exited with status %d\n", test, WEXITSTATUS(ending.status));
  return 0;
}

int main(int count, char **words) {
  if (count == 2 && is(words[1], "--try-landlock")) {
    confine("landlock", "", "");
    return 0;
  }
  errno = EINVAL;
  check(count == 9, "the runner's arguments");
  char *suite = words[1], *test = words[2], *binary = words[3], *fixtures = words[4];
  char *counters = words[5], *work = words[7], *sandbox = words[8];
  int shows_output = is(words[6], "show");

  umask(0);
  check(!mkdir(work, 0777) && !chdir(work), work);
  append(&arguments, binary);
  add_variable(text("GCOV_PREFIX=%s", counters));
  add_variable("GCOV_PREFIX_STRIP=0");
  /* A test's file takes the place of the target's file of the same name. */
  follow(text("%s/tests/%s", suite, test), "test.txt");
  follow(suite, "target.txt");
  add_variable(text("LD_PRELOAD=%s", fixtures));

  /* Not /dev/null: grep, for one, notices that and takes a short cut. */
  int output[2];
  check(!pipe(output), "pipe");
  int signals = signals_to_watch();
  pid_t target = start(binary, output[1], sandbox, counters);
  struct ending ending = watch(target, signals, output[0], time_limit, shows_output);
  if (shows_output && standard_output >= 0)
    show_written(standard_output);
  end_shown_line();
  return report(test, ending);
}
