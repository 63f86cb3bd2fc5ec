/* Making a test's files, and feeding those that are pipes and terminals. */

#pragma once
#include "description.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <termios.h>
#include <unistd.h>

struct bytes {
  char *start;
  size_t length;
};

/* Our end of a pipe or a terminal. Closing it is the end of that input. */
struct feed {
  int our_end;
  /* The target's end, if this is a terminal, and otherwise -1. */
  int terminal;
  struct bytes unsent;
  struct feed *next;
};

static struct feed *feeds;

static struct bytes contents_of(const char *path) {
  struct stat status;
  FILE *file = fopen(path, "re");
  check(file && !fstat(fileno(file), &status), path);
  struct bytes contents = {malloc(status.st_size + 1), status.st_size};
  check(contents.start && fread(contents.start, 1, contents.length, file) == contents.length, path);
  fclose(file);
  return contents;
}

static void hang_up(struct feed *feed) {
  if (feed->our_end >= 0)
    close(feed->our_end);
  feed->our_end = -1;
}

/* Sends what there is room for, and closes each pipe that has been sent everything. */
static void feed_devices(void) {
  for (struct feed *feed = feeds; feed; feed = feed->next) {
    ssize_t sent = write(feed->our_end, feed->unsent.start, feed->unsent.length);
    if (sent > 0)
      feed->unsent = (struct bytes){feed->unsent.start + sent, feed->unsent.length - sent};
    if ((sent < 0 && errno != EAGAIN) || (feed->terminal < 0 && !feed->unsent.length))
      hang_up(feed);
  }
}

static void hang_up_terminals(int only_if_drained) {
  for (struct feed *feed = feeds; feed; feed = feed->next) {
    struct pollfd unread = {feed->terminal, POLLIN, 0};
    int is_drained = !feed->unsent.length && poll(&unread, 1, 0) == 0;
    if (feed->terminal >= 0 && (is_drained || !only_if_drained))
      hang_up(feed);
  }
}

static void add_feed(int our_end, int terminal, struct bytes contents) {
  struct feed *feed = malloc(sizeof *feed);
  check(feed && !fcntl(our_end, F_SETFL, O_NONBLOCK), "a pipe or a terminal");
  *feed = (struct feed){our_end, terminal, contents, feeds};
  feeds = feed;
  feed_devices();
}

/* As under klee-replay, it has no name, and even standard output gets the reading end. */
static int make_pipe(struct bytes contents) {
  int ends[2];
  check(!pipe(ends), "pipe");
  add_feed(ends[1], -1, contents);
  return ends[0];
}

/* A terminal in raw mode, on which `contents` are typed. */
static int make_terminal(const char *name, struct bytes contents) {
  int our_end = posix_openpt(O_RDWR | O_NOCTTY);
  check(our_end >= 0 && !grantpt(our_end) && !unlockpt(our_end), "a new terminal");
  int terminal = open(ptsname(our_end), O_RDWR | O_NOCTTY);
  struct termios mode;
  check(terminal >= 0 && !tcgetattr(terminal, &mode), "a new terminal");
  mode.c_iflag = IGNBRK;
  mode.c_oflag = OPOST;
  mode.c_lflag = 0;
  mode.c_cc[VMIN] = 1;
  check(!tcsetattr(terminal, TCSANOW, &mode), "a terminal's mode");
  check(!ioctl(terminal, TIOCSWINSZ, &(struct winsize){24, 80, 0, 0}), "a terminal's size");
  check(!symlink(ptsname(our_end), name), name);
  add_feed(our_end, terminal, contents);
  return terminal;
}

static int make_regular(const char *name, struct bytes contents, struct file_status status) {
  int file = open(name, O_RDWR | O_CREAT | O_EXCL, status.mode);
  check(file >= 0, name);
  check(pwrite(file, contents.start, contents.length, 0) == (ssize_t)contents.length, name);
  /* The times are the solver's choice, and the file system may refuse them. */
  if (status.has_times)
    futimens(file, (struct timespec[]){{status.accessed, 0}, {status.modified, 0}});
  return file;
}

/* Makes `name` with the contents of `source`. Returns it open at its start, or -1 for a folder. */
static int make_file(const char *name, const char *source, struct file_status status) {
  if (is(status.kind, "directory")) {
    check(!mkdir(name, status.mode), name);
    return -1;
  }
  struct bytes contents = contents_of(source);
  if (is(status.kind, "pipe"))
    return make_pipe(contents);
  if (is(status.kind, "terminal"))
    return make_terminal(name, contents);
  if (is(status.kind, "link")) {
    char *end = text("%s/%s.lnk", get_current_dir_name(), name);
    check(!symlink(end, name), name);
    return make_regular(end, contents, status);
  }
  errno = EINVAL;
  check(is(status.kind, "regular"), text("%s is of the kind %s", source, status.kind));
  return make_regular(name, contents, status);
}

static void make_folders_above(const char *name) {
  for (const char *slash = name; (slash = strchr(slash + 1, '/'));) {
    char *folder = text("%.*s", (int)(slash - name), name);
    check(!mkdir(folder, 0777) || errno == EEXIST, folder);
  }
}

/* The first file to be given a name keeps it, and so does all that is below it. */
static void make_named_file(const char *name, const char *source, struct file_status status) {
  struct stat existing;
  if (!lstat(name, &existing) || errno != ENOENT)
    return;
  make_folders_above(name);
  int file = make_file(name, source, status);
  if (is(status.kind, "regular") || is(status.kind, "link")) {
    close(file);
    if (status.links > 1)
      check(!link(name, text("%s.link2", name)), name);
  }
}
