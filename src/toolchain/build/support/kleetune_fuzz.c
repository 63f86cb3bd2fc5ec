/* A main for a libFuzzer entry point: it is called once, with standard input as its data. */

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
int LLVMFuzzerInitialize(int *argc, char ***argv) __attribute__((weak));

/* A custom mutator refers to it, and is never called. */
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity) { return size; }

#ifdef KLEETUNE_BITCODE
void klee_make_symbolic(void *object, size_t size, const char *name);

/* Symbolic standard input has one size, so KLEE also chooses how much of its end to leave out.
   kleetune cuts that off when it reads the test, and finds the object by its name. */
static size_t kleetune_fuzz_size(size_t size) {
  uint32_t unused;
  klee_make_symbolic(&unused, sizeof unused, "kleetune_unused_stdin");
  for (size_t cut = 0; cut < size; cut++)
    if (unused == cut)
      return size - cut;
  return 0;
}
#else
static size_t kleetune_fuzz_size(size_t size) { return size; }
#endif

int main(int argc, char **argv) {
  if (LLVMFuzzerInitialize)
    LLVMFuzzerInitialize(&argc, &argv);

  size_t size = 0, capacity = 0;
  uint8_t *input = NULL;
  for (ssize_t count = 1; count > 0; size += count) {
    if (size == capacity)
      input = realloc(input, capacity = 2 * capacity + 256);
    if (!input || (count = read(0, input + size, capacity - size)) < 0)
      return 1;
  }

  /* In a block of exactly its size, so that KLEE reports a read past the end. */
  size = kleetune_fuzz_size(size);
  uint8_t *data = malloc(size);
  memcpy(data, input, size);
  LLVMFuzzerTestOneInput(data, size);
  return 0;
}
