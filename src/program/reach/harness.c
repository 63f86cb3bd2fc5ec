/* Follows support.c and the tables of shapes, in a module that starts at other functions than main.
 *
 * A variable is made symbolic whole. Each pointer in it then gets a tag, and KLEE chooses what it
 * points to only when the target loads it: nothing, a new object, or one that is already there.
 * values.rs reads the objects' names. */

enum { TAG = 0x4b54, TAG_SHIFT = 48, FUNCTION = -1, MOST_LAPS = 16, MOST_CYCLES = 8 };

struct object {
  char *start;
  int shape, can_be_shared;
  uint32_t size, number, depth;
  /* The object whose pointer led to it, and the one that was made before it. */
  struct object *owner, *earlier;
};

struct pointer {
  struct object *owner;
  uint32_t offset;
  int shape, is_chosen;
  void *value;
  struct pointer *earlier;
};

static struct object *objects;
static struct pointer *pointers;
/* The pointers that lead back to an object on the way to them. */
static void *cycles[MOST_CYCLES];
static uint32_t cycle_count, laps, shared, parameters_left;

void __kleetune_start(uint32_t entry);

static char *append(char *end, uint32_t number) {
  if (number >= 10)
    end = append(end, number / 10);
  *end++ = '0' + number % 10;
  *end = 0;
  return end;
}

static uintptr_t tag_of(const struct pointer *pointer) {
  return (uintptr_t)TAG << TAG_SHIFT | (uintptr_t)pointer;
}

static struct object *adopt(char *start, int shape, uint32_t count, struct object *owner) {
  struct object *object = malloc(sizeof *object);
  uint32_t number = objects ? objects->number + 1 : 0;
  const struct shape *form = &shapes[shape];
  uint32_t depth = owner ? owner->depth + 1 : 0;
  *object = (struct object){start, shape, 1, count * form->size, number, depth, owner, objects};
  objects = object;
  if (form->is_rough)
    __kleetune_doubt("kleetune unexplored: a pointer of unknown type");
  for (uint32_t item = 0; form->slots && item < count; item++)
    for (uint32_t i = form->first_slot; i < form->first_slot + form->slots; i++) {
      struct pointer *pointer = malloc(sizeof *pointer);
      uint32_t offset = item * form->size + slots[i].offset;
      *pointer = (struct pointer){object, offset, slots[i].shape, 0, NULL, pointers};
      pointers = pointer;
      *(uintptr_t *)(start + offset) = tag_of(pointer);
    }
  return object;
}

static long any_function(void) {
  int result;
  klee_make_symbolic(&result, sizeof result, "kleetune:result");
  return result;
}

static void *new_object(const struct pointer *pointer) {
  const struct shape *form = &shapes[pointer->shape];
  uint32_t count = form->is_structure ? 1 : plan.items, size = count * form->size;
  char *bytes = malloc(size + form->is_text);
  klee_make_symbolic(bytes, size + form->is_text, "kleetune:object");
  if (form->is_text) {
    if (bytes[size])
      _exit(0);
    bytes[size] = 0;
  }
  return adopt(bytes, pointer->shape, count, pointer->owner)->start;
}

static void *share(const struct pointer *pointer, const struct object *object) {
  shared++;
  for (const struct object *above = pointer->owner; above; above = above->owner)
    if (above == object && cycle_count < MOST_CYCLES)
      cycles[cycle_count++] = pointer->owner->start + pointer->offset;
  return object->start;
}

/* A path on which the choice is beyond the bounds ends here. */
static void *choose(const struct pointer *pointer) {
  char name[40] = "kleetune:p", *end = append(name + 10, pointer->owner->number);
  *end++ = '.';
  append(end, pointer->offset);
  uint16_t choice;
  klee_make_symbolic(&choice, sizeof choice, name);
  if (choice == 0)
    return NULL;
  if (pointer->shape == FUNCTION) {
    if (choice == 1) {
      __kleetune_doubt("kleetune unexplored: a pointer to a function");
      return any_function;
    }
  } else if (pointer->owner->depth < plan.depth && choice == 1) {
    return new_object(pointer);
  }
  for (struct object *it = objects; it && shared < plan.shared; it = it->earlier)
    if (it->shape == pointer->shape && it->can_be_shared && choice == 2 + it->number)
      return share(pointer, it);
  _exit(0);
}

/* Called before the target loads a pointer. */
void __kleetune_touch(uintptr_t *slot) {
  uintptr_t value = *slot;
  if (value >> TAG_SHIFT != TAG) {
    for (uint32_t i = 0; i < cycle_count; i++)
      if (slot == cycles[i] && ++laps > MOST_LAPS)
        _exit(0);
    return;
  }
  struct pointer *pointer = pointers;
  if (klee_is_symbolic(value)) {
    while (pointer && value != tag_of(pointer))
      pointer = pointer->earlier;
  } else {
    pointer = (struct pointer *)(value ^ (uintptr_t)TAG << TAG_SHIFT);
  }
  if (!pointer)
    return;
  if (!pointer->is_chosen) {
    pointer->value = choose(pointer);
    pointer->is_chosen = 1;
  }
  *slot = (uintptr_t)pointer->value;
}

static const struct object *object_at(uintptr_t address) {
  for (const struct object *it = objects; it; it = it->earlier)
    if (address - (uintptr_t)it->start <= it->size)
      return it;
  return NULL;
}

/* Called before the target compares or subtracts two addresses. A caller's pointer may lead into
 * the midst of any object, and the choices here have only the starts of some. */
void __kleetune_relate(uintptr_t one, uintptr_t other, int is_equality) {
  one = klee_get_valuel(one), other = klee_get_valuel(other);
  const struct object *first = object_at(one), *second = object_at(other);
  if (!one || !other || first == second || !(first && first->owner || second && second->owner))
    return;
  int are_starts = first && second && one == (uintptr_t)first->start && other == (uintptr_t)second->start;
  if (!is_equality || !are_starts || first->shape != second->shape)
    __kleetune_doubt("kleetune unexplored: the distance between two pointers");
}

static void make_symbolic(void *bytes, uint32_t variable, int shape) {
  char name[24] = "kleetune:v";
  append(name + 10, variable);
  klee_make_symbolic(bytes, shapes[shape].size, name);
}

void __kleetune_global(void *place, uint32_t variable, int shape) {
  make_symbolic(place, variable, shape);
  adopt(place, shape, 1, NULL);
}

void __kleetune_expect(uint32_t parameters) { parameters_left = parameters; }

/* Called where a function has stored a parameter, and does something only in the first call. The
 * place need not be a whole object. */
void __kleetune_parameter(void *place, uint32_t variable, int shape) {
  if (parameters_left == 0)
    return;
  parameters_left--;
  void *bytes = malloc(shapes[shape].size);
  make_symbolic(bytes, variable, shape);
  memcpy(place, bytes, shapes[shape].size);
  adopt(place, shape, 1, NULL)->can_be_shared = 0;
}

/* Room for a structure that is passed or returned by value. */
void *__kleetune_room(void) { return malloc(1 << 16); }

int main(int argc, char **argv) {
  load();
  is_started = 1;
  __kleetune_start(plan.entry);
  _exit(0);
}
