/* Preloaded into every replay, so that a target which leaves through _exit, _Exit or quick_exit
 * still writes its counters. The coverage runtime writes them in a destructor, which those skip.
 * Calling exit instead would also run the target's own handlers, and count their branches.
 *
 * The runtime is linked into the executable and exports nothing, so its function is looked up in
 * the executable's file. */

#define _GNU_SOURCE
#include <fcntl.h>
#include <link.h>
#include <signal.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

typedef void function(void);

/* glibc's own. They are weak so that this builds and loads with another libc. */
extern int __register_atfork(function *, function *, function *, void *) __attribute__((weak));
extern int __cxa_at_quick_exit(function *, void *) __attribute__((weak));

/* The fork server's, which takes the counters from memory. */
extern int report_counters(void) __attribute__((weak, visibility("hidden")));

/* The process whose counters these are. A child of vfork shares its parent's, and by writing them
 * would mark them as written for the parent too. */
static pid_t owner;

static void take_ownership(void) { owner = getpid(); }

/* GCC's, clang's, and that of clang before release 12. */
static int is_writer(const char *name) {
  return !strcmp(name, "__gcov_exit") || !strcmp(name, "__gcov_dump") ||
         !strcmp(name, "__gcov_flush");
}

/* The function that writes the counters of the running executable, which `file` holds. */
static function *find_writer(const char *file, size_t size) {
  const ElfW(Ehdr) *header = (const void *)file;
  if (header->e_shoff + header->e_shnum * sizeof(ElfW(Shdr)) > size)
    return NULL;
  const ElfW(Shdr) *sections = (const void *)(file + header->e_shoff), *destructors = NULL;
  ElfW(Addr) bias = getauxval(AT_ENTRY) - header->e_entry;

  for (const ElfW(Shdr) *section = sections; section < sections + header->e_shnum; section++) {
    if (section->sh_type == SHT_FINI_ARRAY)
      destructors = section;
    if (section->sh_type != SHT_SYMTAB)
      continue;
    const char *names = file + sections[section->sh_link].sh_offset;
    const ElfW(Sym) *symbols = (const void *)(file + section->sh_offset);
    for (size_t i = 0; i < section->sh_size / sizeof *symbols; i++)
      if (symbols[i].st_shndx != SHN_UNDEF && is_writer(names + symbols[i].st_name))
        return (function *)(bias + symbols[i].st_value);
  }
  /* A stripped executable. The runtime's destructor has a reserved priority, which puts it before
   * any of the target's own in the table. The programs that a target starts come here too. */
  static const char runtime_mark[] = "GCOV_PREFIX_STRIP";
  if (destructors && memmem(file, size, runtime_mark, sizeof runtime_mark))
    return *(function **)(bias + destructors->sh_addr);
  return NULL;
}

/* A fault stops a function between two counters, so they would claim branches that were not taken.
 * A signal is blocked while its handler runs. */
static int is_handling_a_fault(void) {
  static const int faults[] = {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGTRAP};
  sigset_t blocked;
  sigprocmask(SIG_BLOCK, NULL, &blocked);
  for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
    struct sigaction action = {0};
    sigaction(faults[i], NULL, &action);
    int had_handler = action.sa_handler != SIG_DFL || action.sa_flags & SA_RESETHAND;
    if (had_handler && sigismember(&blocked, faults[i]))
      return 1;
  }
  return 0;
}

static void write_counters(void) {
  if (getpid() != owner || is_handling_a_fault())
    return;
  owner = 0;
  if (report_counters && report_counters())
    return;
  int executable = open("/proc/self/exe", O_RDONLY | O_CLOEXEC);
  off_t size = lseek(executable, 0, SEEK_END);
  const char *file = mmap(NULL, size, PROT_READ, MAP_PRIVATE, executable, 0);
  close(executable);
  function *writer = file == MAP_FAILED ? NULL : find_writer(file, size);
  if (writer)
    writer();
}

void _exit(int status) {
  write_counters();
  for (;;)
    syscall(SYS_exit_group, status);
}

void _Exit(int status) { _exit(status); }

__attribute__((constructor)) static void install(void) {
  take_ownership();
  if (__register_atfork)
    __register_atfork(NULL, NULL, take_ownership, NULL);
  /* The first to be registered runs last, after the target's own. */
  if (__cxa_at_quick_exit)
    __cxa_at_quick_exit(write_counters, NULL);
}
