/* Preloaded into a KLEE that runs a prepared module, so that it does not print that module.
 *
 * KLEE prints it twice as it starts, which is half of its remaining start-up, and no option stops
 * that while statistics are on. The first copy is assembly.ll, which kleetune deletes unread. The
 * second gives each instruction its line in that file: KLEE has every function and instruction
 * marked with its address, and counts the lines between the marks. The marks alone serve as well.
 *
 * A KLEE that holds its own copy of LLVM never comes here, and prints as usual. */

#include <stddef.h>
#include <stdint.h>

/* From LLVM's C interface, in which a module or a value is the C++ object's address. They are weak,
 * since a wrapper around KLEE loads this library too. */
#define FROM_LLVM __attribute__((weak))
FROM_LLVM void *LLVMGetFirstFunction(const void *module);
FROM_LLVM void *LLVMGetNextFunction(void *function);
FROM_LLVM void *LLVMGetFirstBasicBlock(void *function);
FROM_LLVM void *LLVMGetNextBasicBlock(void *block);
FROM_LLVM void *LLVMGetFirstInstruction(void *block);
FROM_LLVM void *LLVMGetNextInstruction(void *instruction);

/* llvm::raw_ostream::write(const char *, size_t) */
FROM_LLVM void *write_to(void *stream, const char *text, size_t length) __asm__(
    "_ZN4llvm11raw_ostream5writeEPKcm");

/* KLEE finds a mark only after a line break, and skips the character that follows it. */
static void mark(void *stream, const void *value) {
  char line[32], *end = line + sizeof line, *start = end;
  *--start = ' ';
  for (uintptr_t rest = (uintptr_t)value; rest; rest /= 10)
    *--start = '0' + rest % 10;
  for (int i = 0; i < 3; i++)
    *--start = '%';
  *--start = '\n';
  write_to(stream, start, end - start);
}

/* llvm::Module::print(raw_ostream &, AssemblyAnnotationWriter *, bool, bool) const */
void print_module(const void *module, void *stream, void *annotator) __asm__(
    "_ZNK4llvm6Module5printERNS_11raw_ostreamEPNS_24AssemblyAnnotationWriterEbb");
void print_module(const void *module, void *stream, void *annotator) {
  if (!annotator)
    return;
  for (void *f = LLVMGetFirstFunction(module); f; f = LLVMGetNextFunction(f)) {
    mark(stream, f);
    for (void *block = LLVMGetFirstBasicBlock(f); block; block = LLVMGetNextBasicBlock(block))
      for (void *i = LLVMGetFirstInstruction(block); i; i = LLVMGetNextInstruction(i))
        mark(stream, i);
  }
}
