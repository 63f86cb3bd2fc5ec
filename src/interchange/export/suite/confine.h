/* What the target is refused. Under bubblewrap that is only sockets; Landlock needs the rest. */

#pragma once
#include "description.h"

#include <fcntl.h>
#include <linux/audit.h>
#include <linux/capability.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#if defined __x86_64__
#define ARCHITECTURE AUDIT_ARCH_X86_64
#elif defined __aarch64__
#define ARCHITECTURE AUDIT_ARCH_AARCH64
#else
#define ARCHITECTURE 0 /* Every call is then refused. */
#endif

/* Spelt out, since the machine's headers may be older than its kernel. */
enum {
  IO_URING_SETUP = 425,
  PIDFD_SEND_SIGNAL = 424,
  OPENAT2 = 437,
  LANDLOCK_CREATE_RULESET = 444,
  LANDLOCK_ADD_RULE = 445,
  LANDLOCK_RESTRICT_SELF = 446,
  /* Calls from here on are newer than this filter. A libc falls back on the ones that we know. */
  FIRST_UNKNOWN_CALL = 452,
};
enum { WRITE_FILE = 1 << 1, MAKE_AND_REMOVE = 0x1ff << 4, MOVE_BETWEEN_FOLDERS = 1 << 13 };

static struct sock_filter filter[128];
static unsigned short filter_length;

static void emit(uint16_t code, uint32_t value, uint8_t if_true, uint8_t if_false) {
  filter[filter_length++] = (struct sock_filter){code, if_true, if_false, value};
}

static void load(size_t offset) { emit(BPF_LD | BPF_W | BPF_ABS, offset, 0, 0); }

static void refuse_if(uint16_t test, uint32_t value, int error) {
  emit(BPF_JMP | test, value, 0, 1);
  emit(BPF_RET, SECCOMP_RET_ERRNO | error, 0, 0);
}

/* Landlock lets a file that is opened only for reading be emptied. */
static void refuse_truncating_reads(int call, int flags) {
  emit(BPF_JMP | BPF_JEQ, call, 0, 7);
  load(offsetof(struct seccomp_data, args[flags]));
  emit(BPF_ALU | BPF_AND, O_ACCMODE | O_TRUNC, 0, 0);
  refuse_if(BPF_JEQ, O_RDONLY | O_TRUNC, EACCES);
  refuse_if(BPF_JEQ, O_ACCMODE | O_TRUNC, EACCES);
  emit(BPF_RET, SECCOMP_RET_ALLOW, 0, 0);
}

/* Landlock does not control modes, owners, times or signals, and a filter cannot tell whose they
 * are. So these calls are refused everywhere. Those on an open file seldom fail, so they do nothing
 * and succeed. */
static void refuse_what_landlock_allows(void) {
  static const int calls[] = {
#ifdef SYS_chmod
      SYS_chmod,       SYS_chown,        SYS_lchown,          SYS_utime,
      SYS_utimes,      SYS_futimesat,
#endif
      SYS_fchmodat,    SYS_fchownat,     SYS_truncate,        SYS_setxattr,
      SYS_lsetxattr,   SYS_removexattr,  SYS_lremovexattr,    SYS_kill,
      SYS_ptrace,      SYS_setpriority,  SYS_rt_sigqueueinfo, SYS_process_vm_writev,
  };
  for (size_t i = 0; i < sizeof calls / sizeof *calls; i++)
    refuse_if(BPF_JEQ, calls[i], EPERM);
  static const int on_open_files[] = {SYS_fchmod, SYS_fchown, SYS_fsetxattr, SYS_fremovexattr};
  for (size_t i = 0; i < sizeof on_open_files / sizeof *on_open_files; i++)
    refuse_if(BPF_JEQ, on_open_files[i], 0);
  refuse_if(BPF_JEQ, PIDFD_SEND_SIGNAL, ENOSYS);
#ifdef SYS_open
  refuse_truncating_reads(SYS_open, 1);
#endif
  refuse_truncating_reads(SYS_openat, 2);
  /* Without a path, in either half of that argument, it is futimens. */
  emit(BPF_JMP | BPF_JEQ, SYS_utimensat, 0, 7);
  for (size_t half = 0; half < 2; half++) {
    load(offsetof(struct seccomp_data, args[1]) + half * sizeof(uint32_t));
    refuse_if(BPF_JGT, 0, EPERM);
  }
  emit(BPF_RET, SECCOMP_RET_ERRNO | 0, 0, 0);
}

static void filter_calls(int is_under_landlock) {
  load(offsetof(struct seccomp_data, arch));
  emit(BPF_JMP | BPF_JEQ, ARCHITECTURE, 1, 0);
  emit(BPF_RET, SECCOMP_RET_ERRNO | ENOSYS, 0, 0);
  load(offsetof(struct seccomp_data, nr));
  refuse_if(BPF_JGE, FIRST_UNKNOWN_CALL, ENOSYS);
  refuse_if(BPF_JEQ, IO_URING_SETUP, ENOSYS);
  refuse_if(BPF_JEQ, OPENAT2, ENOSYS);
  /* Even without a network, a socket reaches the user's agents and daemons through their files. */
  refuse_if(BPF_JEQ, SYS_socket, EACCES);
  if (is_under_landlock)
    refuse_what_landlock_allows();
  emit(BPF_RET, SECCOMP_RET_ALLOW, 0, 0);
  check(!prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){filter_length, filter}),
        "seccomp");
}

static void allow(int ruleset, const char *path, uint64_t rights) {
  struct __attribute__((packed)) {
    uint64_t rights;
    int32_t parent;
  } rule = {rights, open(path, O_PATH | O_CLOEXEC)};
  check(rule.parent < 0 || !syscall(LANDLOCK_ADD_RULE, ruleset, 1, &rule, 0), "Landlock");
}

static void write_only_in(const char *work, const char *counters) {
  long version = syscall(LANDLOCK_CREATE_RULESET, NULL, 0, 1);
  uint64_t rights = WRITE_FILE | MAKE_AND_REMOVE | (version >= 2 ? MOVE_BETWEEN_FOLDERS : 0);
  int ruleset = syscall(LANDLOCK_CREATE_RULESET, &rights, sizeof rights, 0);
  check(ruleset >= 0, "Landlock");
  allow(ruleset, work, rights);
  allow(ruleset, counters, rights);
  allow(ruleset, "/dev/null", WRITE_FILE);
  allow(ruleset, "/dev/zero", WRITE_FILE);
  allow(ruleset, "/dev/full", WRITE_FILE);
  check(!syscall(LANDLOCK_RESTRICT_SELF, ruleset, 0), "Landlock");

  /* Root becomes like any other user, who cannot set the clock or read a file of mode 000. */
  struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
  struct __user_cap_data_struct none[2] = {{0}};
  check(!syscall(SYS_capset, &header, none), "capset");
}

/* Confines this process, which is about to become the target. */
static void confine(const char *sandbox, const char *work, const char *counters) {
  if (is(sandbox, "none"))
    return;
  check(!prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), "no_new_privs");
  if (is(sandbox, "landlock"))
    write_only_in(work, counters);
  filter_calls(is(sandbox, "landlock"));
}
