/* Preloaded into the second run of a test that crashed. On a fault it writes native 64-bit words
 * to the file that KLEETUNE_BACKTRACE names: 1 if the signal came from kill(2) and 0 if not, then
 * the frames that lie in the executable, innermost first, as addr2line wants them. */

#define _GNU_SOURCE
#include <fcntl.h>
#include <link.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

/* glibc's own. They are weak so that this builds, and does nothing, with another libc. */
extern int backtrace(void **, int) __attribute__((weak));
extern int __sigaction(int, const struct sigaction *, struct sigaction *) __attribute__((weak));

enum { MOST_FRAMES = 64, FAULTING_FRAME = 2 /* after the handler and the kernel's trampoline */ };

static const char *path;
static uintptr_t bias, start, end;

static int is_fault(int number) {
  return number == SIGABRT || number == SIGBUS || number == SIGFPE || number == SIGILL ||
         number == SIGSEGV || number == SIGTRAP;
}

static void record(int number, siginfo_t *signal, void *context) {
  (void)context;
  void *frames[MOST_FRAMES];
  uint64_t words[MOST_FRAMES] = {signal->si_code == SI_USER};
  int depth = backtrace(frames, MOST_FRAMES), count = 1;
  for (int i = FAULTING_FRAME; i < depth; i++) {
    /* A return address lies just past its call, and maybe on the next line. */
    uintptr_t address = (uintptr_t)frames[i] - (i > FAULTING_FRAME);
    if (start <= address && address < end)
      words[count++] = address - bias;
  }
  int file = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0600);
  if (write(file, words, count * sizeof *words) < 0)
    unlink(path);
  raise(number);
}

/* A handler of the target's own, such as gnulib's, would hide where the fault was. */
int sigaction(int number, const struct sigaction *action, struct sigaction *old) {
  return __sigaction ? __sigaction(number, is_fault(number) ? NULL : action, old) : -1;
}

static int find_executable(struct dl_phdr_info *object, size_t size, void *unused) {
  (void)size, (void)unused;
  bias = object->dlpi_addr;
  for (int i = 0; i < object->dlpi_phnum; i++) {
    const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
    if (segment->p_type == PT_LOAD && segment->p_flags & PF_X) {
      start = bias + segment->p_vaddr;
      end = start + segment->p_memsz;
    }
  }
  return 1; /* The executable comes first. */
}

__attribute__((constructor)) static void install(void) {
  path = getenv("KLEETUNE_BACKTRACE");
  if (!path || !backtrace || !__sigaction)
    return;
  dl_iterate_phdr(find_executable, NULL);
  /* The first call loads the unwinder, which a handler must not do. */
  void *frame;
  backtrace(&frame, 1);

  /* The fault may be that the stack is full. */
  static char spare_stack[1 << 17];
  sigaltstack(&(stack_t){.ss_sp = spare_stack, .ss_size = sizeof spare_stack}, NULL);
  struct sigaction action = {.sa_sigaction = record,
                             .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESETHAND};
  for (int number = 1; number < SIGSYS; number++)
    if (is_fault(number))
      __sigaction(number, &action, NULL);
}
