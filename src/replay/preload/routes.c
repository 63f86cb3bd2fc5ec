/* Preloaded into a replay that follows routes. A route is a list of source lines, each given by the
 * addresses of its statements. Every route has breakpoints at the one line that it waits for.
 *
 * Unlike gcov's counters, this tells the order of the lines, and survives a crash or a hang.
 *
 * KLEETUNE_ROUTES names the plan, of native 64-bit words: the number of routes, and for each route the
 * number of its lines, and for each line the number of its addresses and then those.
 * KLEETUNE_STEPS names the file that gets a word for each route: how many of its lines were passed. */

#define _GNU_SOURCE
#include <fcntl.h>
#include <link.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#if defined(__x86_64__)
typedef uint8_t instruction;
#define TRAP 0xcc
#define TRAPPED_AT(context) (--(context)->uc_mcontext.gregs[REG_RIP])
#elif defined(__aarch64__)
typedef uint32_t instruction;
#define TRAP 0xd4200000
#define TRAPPED_AT(context) ((context)->uc_mcontext.pc)
#endif

#ifdef TRAP
struct route {
  uint64_t length, passed;
  /* The count of the awaited line, in the plan. */
  const uint64_t *line;
};

static const uint64_t *plan;
static struct route *routes;
/* What each address of the plan held, by the address's position there. */
static instruction *originals;
static uint64_t *steps;
static uintptr_t bias;

static instruction *code_at(const uint64_t *address) { return (instruction *)(bias + *address); }

static int awaits(const struct route *route, const instruction *place) {
  for (uint64_t i = 1; route->passed < route->length && i <= *route->line; i++)
    if (code_at(route->line + i) == place)
      return 1;
  return 0;
}

static void set_breakpoints(const struct route *route, int on) {
  for (uint64_t i = 1; route->passed < route->length && i <= *route->line; i++) {
    instruction *code = code_at(route->line + i);
    *code = on ? TRAP : originals[route->line + i - plan];
    __builtin___clear_cache((char *)code, (char *)(code + 1));
  }
}

static void pass(int number, siginfo_t *signal, void *context) {
  instruction *place = (instruction *)TRAPPED_AT((ucontext_t *)context);
  for (uint64_t i = 0; signal->si_code > 0 && i < *plan; i++)
    for (struct route *route = routes + i; awaits(route, place);) {
      set_breakpoints(route, 0);
      route->line += 1 + *route->line;
      /* A forked child has its own routes, and the same file. */
      if (++route->passed > steps[i])
        steps[i] = route->passed;
    }
  /* Then the trap was the target's own, and would have ended it. */
  if (signal->si_code <= 0 || *place == TRAP)
    syscall(SYS_exit_group, 128 + number);
  /* Routes may share a line. */
  for (uint64_t i = 0; i < *plan; i++)
    set_breakpoints(routes + i, 1);
}

static int unprotect_executable(struct dl_phdr_info *object, size_t size, void *failed) {
  (void)size;
  bias = object->dlpi_addr;
  for (int i = 0; i < object->dlpi_phnum; i++) {
    const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
    uintptr_t start = bias + segment->p_vaddr, page = start & -(uintptr_t)getpagesize();
    if (segment->p_type == PT_LOAD && segment->p_flags & PF_X)
      *(int *)failed |= mprotect((void *)page, start + segment->p_memsz - page,
                                 PROT_READ | PROT_WRITE | PROT_EXEC);
  }
  return 1; /* The executable comes first. */
}

/* A file's bytes, or with the descriptor -1 zeros. */
static void *map(int file, size_t size, int sharing) {
  void *bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, sharing | (file < 0 ? MAP_ANONYMOUS : 0), file, 0);
  if (bytes == MAP_FAILED)
    syscall(SYS_exit_group, 1);
  close(file);
  return bytes;
}

__attribute__((constructor)) static void install(void) {
  const char *plan_path = getenv("KLEETUNE_ROUTES"), *steps_path = getenv("KLEETUNE_STEPS");
  if (!plan_path || !steps_path)
    return;
  /* The addresses mean nothing in a program that the target starts. */
  unsetenv("KLEETUNE_ROUTES");
  unsetenv("KLEETUNE_STEPS");
  int failed = 0, file = open(plan_path, O_RDONLY);
  dl_iterate_phdr(unprotect_executable, &failed);
  if (failed || file < 0)
    return;
  size_t size = lseek(file, 0, SEEK_END);
  plan = map(file, size, MAP_PRIVATE);
  originals = map(-1, size, MAP_PRIVATE);
  routes = map(-1, *plan * sizeof *routes, MAP_PRIVATE);
  file = open(steps_path, O_RDWR | O_CREAT | O_TRUNC, 0600);
  if (ftruncate(file, *plan * sizeof *steps))
    return;
  steps = map(file, *plan * sizeof *steps, MAP_SHARED);

  const uint64_t *word = plan + 1;
  for (struct route *route = routes; route < routes + *plan; route++) {
    route->length = *word++;
    route->line = word;
    for (uint64_t line = 0; line < route->length; line++)
      for (uint64_t count = *word++; count > 0; count--, word++)
        originals[word - plan] = *code_at(word);
  }
  sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = pass, .sa_flags = SA_SIGINFO}, NULL);
  for (uint64_t i = 0; i < *plan; i++)
    set_breakpoints(routes + i, 1);
}
#endif
