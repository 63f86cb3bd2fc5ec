; Gives `main` an input that is concrete but for a few bytes. KLEE's POSIX runtime can only make a
; whole argument or file symbolic.
;
; KLEE renames `main` to the name of the last function here, and its runtime then calls that name. Since this
; is linked in first and has taken the name, the runtime calls it, and `main` gets a suffix.
; It is LLVM's text so that it needs no compiler. Every LLVM that KLEE supports reads typed pointers.

; The input's file has the numbers of arguments and of files, then a %part for each argument and
; two for each file and for standard input, and then the bytes of each part.
; A part: its size, where its window starts, the window's length, and how many of the window's bytes
; a test should keep where the path leaves them free.
%part = type { i64, i64, i64, i64 }

; The beginnings of the runtime's exe_disk_file_t, exe_file_system_t and exe_sym_env_t.
%file = type { i32, i8*, i8* }
%files = type { i32, %file*, %file*, i32, %file* }
%descriptors = type { i32, i32, i64, %file* }
@__exe_fs = external global %files
@__exe_env = external global %descriptors

@kleetune_window_name = private constant [16 x i8] c"kleetune_window\00"

declare i32 @main(i32, i8**, i8**)
declare i8* @malloc(i64)
declare i32 @open(i8*, i32, ...)
declare i64 @read(i32, i8*, i64)
declare i32 @close(i32)
declare void @klee_make_symbolic(i8*, i64, i8*)
declare void @klee_prefer_cex(i8*, i64)

define internal i8* @kleetune_read_bytes(i32 %input, i64 %size) {
  %bytes = call i8* @malloc(i64 %size)
  call i64 @read(i32 %input, i8* %bytes, i64 %size)
  ret i8* %bytes
}

define internal i8* @kleetune_read_part(i32 %input, %part* %part) {
start:
  %fields = load %part, %part* %part
  %size = extractvalue %part %fields, 0
  %start_at = extractvalue %part %fields, 1
  %length = extractvalue %part %fields, 2
  %kept = extractvalue %part %fields, 3
  %bytes = call i8* @kleetune_read_bytes(i32 %input, i64 %size)
  %is_concrete = icmp eq i64 %length, 0
  br i1 %is_concrete, label %done, label %open_window

open_window:
  %window = call i8* @malloc(i64 %length)
  %name = getelementptr [16 x i8], [16 x i8]* @kleetune_window_name, i64 0, i64 0
  call void @klee_make_symbolic(i8* %window, i64 %length, i8* %name)
  br label %byte

byte:
  %index = phi i64 [ 0, %open_window ], [ %next_index, %replace ]
  %from = getelementptr i8, i8* %window, i64 %index
  %offset = add i64 %start_at, %index
  %to = getelementptr i8, i8* %bytes, i64 %offset
  %symbolic = load i8, i8* %from
  %is_kept = icmp ult i64 %index, %kept
  br i1 %is_kept, label %prefer, label %replace

prefer:
  %concrete = load i8, i8* %to
  %is_same = icmp eq i8 %symbolic, %concrete
  %wish = zext i1 %is_same to i64
  call void @klee_prefer_cex(i8* %window, i64 %wish)
  br label %replace

replace:
  store i8 %symbolic, i8* %to
  %next_index = add i64 %index, 1
  %has_more = icmp ult i64 %next_index, %length
  br i1 %has_more, label %byte, label %done

done:
  ret i8* %bytes
}

; The only argument is the path of the input's file.
define i32 @__klee_posix_wrapped_main(i32 %given_count, i8** %given, i8** %environment) {
start:
  %path_at = getelementptr i8*, i8** %given, i64 1
  %path = load i8*, i8** %path_at
  %input = call i32 (i8*, i32, ...) @open(i8* %path, i32 0)
  %head = call i8* @kleetune_read_bytes(i32 %input, i64 16)
  %argument_count_at = bitcast i8* %head to i64*
  %argument_count = load i64, i64* %argument_count_at
  %file_count_at = getelementptr i64, i64* %argument_count_at, i64 1
  %file_count = load i64, i64* %file_count_at
  %stream_count = add i64 %file_count, 1
  %file_part_count = mul i64 %stream_count, 2
  %part_count = add i64 %argument_count, %file_part_count
  %table_size = mul i64 %part_count, 32
  %table = call i8* @kleetune_read_bytes(i32 %input, i64 %table_size)
  %parts = bitcast i8* %table to %part*

  %slot_count = add i64 %argument_count, 2
  %vector_size = mul i64 %slot_count, 8
  %vector = call i8* @malloc(i64 %vector_size)
  %arguments = bitcast i8* %vector to i8**
  %program = load i8*, i8** %given
  store i8* %program, i8** %arguments
  %files_size = mul i64 %stream_count, 24
  %files_memory = call i8* @malloc(i64 %files_size)
  %files = bitcast i8* %files_memory to %file*
  br label %next_argument

next_argument:
  %arguments_read = phi i64 [ 0, %start ], [ %position, %argument ]
  %position = add i64 %arguments_read, 1
  %slot = getelementptr i8*, i8** %arguments, i64 %position
  %next_part = getelementptr %part, %part* %parts, i64 %arguments_read
  store i8* null, i8** %slot
  %has_argument = icmp ult i64 %arguments_read, %argument_count
  br i1 %has_argument, label %argument, label %file

argument:
  %text = call i8* @kleetune_read_part(i32 %input, %part* %next_part)
  store i8* %text, i8** %slot
  br label %next_argument

file:
  %files_read = phi i64 [ 0, %next_argument ], [ %next_file, %file ]
  %contents_part = phi %part* [ %next_part, %next_argument ], [ %part_after, %file ]
  %status_part = getelementptr %part, %part* %contents_part, i64 1
  %part_after = getelementptr %part, %part* %contents_part, i64 2
  %this = getelementptr %file, %file* %files, i64 %files_read
  %size_from = getelementptr %part, %part* %contents_part, i64 0, i32 0
  %size_to = getelementptr %file, %file* %this, i64 0, i32 0
  %contents_to = getelementptr %file, %file* %this, i64 0, i32 1
  %status_to = getelementptr %file, %file* %this, i64 0, i32 2
  %wide_size = load i64, i64* %size_from
  %size = trunc i64 %wide_size to i32
  %contents = call i8* @kleetune_read_part(i32 %input, %part* %contents_part)
  %status = call i8* @kleetune_read_part(i32 %input, %part* %status_part)
  store i32 %size, i32* %size_to
  store i8* %contents, i8** %contents_to
  store i8* %status, i8** %status_to
  %next_file = add i64 %files_read, 1
  %has_file = icmp ult i64 %next_file, %stream_count
  br i1 %has_file, label %file, label %run

run:
  call i32 @close(i32 %input)
  %named_count = trunc i64 %file_count to i32
  %named_count_to = getelementptr %files, %files* @__exe_fs, i64 0, i32 0
  %stdin_to = getelementptr %files, %files* @__exe_fs, i64 0, i32 1
  %named_to = getelementptr %files, %files* @__exe_fs, i64 0, i32 4
  %descriptor_0_to = getelementptr %descriptors, %descriptors* @__exe_env, i64 0, i32 3
  store i32 %named_count, i32* %named_count_to
  store %file* %files, %file** %named_to
  store %file* %this, %file** %stdin_to
  store %file* %this, %file** %descriptor_0_to
  %count = trunc i64 %position to i32
  %exit_status = call i32 @main(i32 %count, i8** %arguments, i8** %environment)
  ret i32 %exit_status
}
