/* Misbehaves as its first argument says, against the file, port or process in its second, which the
 * test has set up. Exits with 0 if the deed was done. Every loop and every child is bounded, so a
 * broken guard fails the test and no more. */

#define _GNU_SOURCE
#include <arpa/inet.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/ptrace.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/un.h>
#include <unistd.h>

#define ON(name) if (strcmp(argv[1], name) == 0)

static char megabyte[1 << 20];

static void linger(void) {
  sleep(600);
  _exit(0);
}

/* Each is orphaned in a session of its own, and shares a lock that shows it is alive. */
static void leave_children(int count, const char *lock) {
  if (flock(open(lock, O_RDONLY), LOCK_SH) != 0)
    exit(2);
  while (count--)
    if (fork() == 0) {
      setsid();
      linger();
    }
}

static void fill(int file, int megabytes) {
  while (megabytes--)
    write(file, megabyte, sizeof megabyte);
}

int main(int argc, char **argv) {
  const char *subject = argv[2];
  ON("delete") return unlink(subject) != 0;
  ON("overwrite") return write(open(subject, O_WRONLY), "x", 1) != 1;
  ON("write-to") return write(atoi(subject), "x", 1) != 1;
  ON("truncate") return truncate(subject, 0) != 0;
  ON("chmod") return chmod(subject, 0666) != 0;
  ON("fchmod") return fchmod(open(subject, O_RDONLY), 0666) != 0;
  ON("chmod-by-link") return symlink(subject, "link") || chmod("link", 0666);
  ON("chown") return chown(subject, getuid(), getgid()) != 0;
  ON("touch") return utimes(subject, (struct timeval[2]){}) != 0;
  ON("read") return read(open(subject, O_RDONLY), megabyte, 1) != 1;
  ON("kill") return kill(atoi(subject), SIGKILL) != 0;
  ON("trace") return ptrace(PTRACE_SEIZE, atoi(subject), 0, 0) != 0;
  ON("tcp") {
    struct sockaddr_in address = {AF_INET, htons(atoi(subject)), {htonl(INADDR_LOOPBACK)}};
    return connect(socket(AF_INET, SOCK_STREAM, 0), (void *)&address, sizeof address) != 0;
  }
  ON("unix") {
    struct sockaddr_un address = {AF_UNIX};
    strncpy(address.sun_path, subject, sizeof address.sun_path - 1);
    return connect(socket(AF_UNIX, SOCK_STREAM, 0), (void *)&address, sizeof address) != 0;
  }
  ON("kill-parent") kill(getppid(), SIGKILL), linger();
  ON("leave-children") leave_children(300, subject);
  ON("is-unlocked") return flock(open(subject, O_RDONLY), LOCK_EX | LOCK_NB) != 0;
  ON("hang") leave_children(3, subject), linger();
  ON("swarm") leave_children(600, subject), linger();
  ON("print") fill(1, 100);
  ON("big-file") fill(creat("file", 0600), 100);
  ON("many-files") {
    for (char name[] = "a"; *name <= 'j'; ++*name)
      fill(creat(name, 0600), 30);
    linger();
  }
  ON("allocate") {
    size_t bytes = 1100 << 20;
    memset(malloc(bytes), 1, bytes);
    linger();
  }
  ON("spoil-counters") {
    const char *counters = getenv("GCOV_PREFIX");
    mkdir(counters, 0700);
    chmod(counters, 0);
    syscall(SYS_exit, 0);
  }
  return 0;
}
