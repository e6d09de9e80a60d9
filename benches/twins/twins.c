/* C twins of the .mini programs beside this file, on a real Boehm collector: `twins PROGRAM ARGUMENTS`.
 *
 * It builds against libgc 8.2 or Unity's fork of 7.7, and uses either as IL2CPP does. Every
 * allocation takes the global lock and is counted, and objects with references are typed. There is
 * one marker. Collection is incremental, with a manual write barrier, a 3 ms limit and a full
 * collection after 19 partial ones. Objects have Mini's sizes, with a 16-byte header. */
#define GC_THREADS
#define GC_NO_THREAD_REDIRECTS
#include <gc/gc.h>
#include <gc/gc_gcj.h>
#include <gc/gc_inline.h>
#include <gc/gc_typed.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* The least allocation between collections, as Mini's `min-trigger`. */
#ifndef MIN_TRIGGER
#define MIN_TRIGGER (256 << 10)
#endif

/* ---- Objects ---- */

/* Allocation that bypasses the thread-local free lists of a stock libgc. */
extern void *GC_malloc_kind_global(size_t bytes, int kind);

/* The marker expects the bitmap of references in the second word. */
typedef struct {
  size_t size;
  GC_descr references;
} Class;

typedef struct {
  const Class *class;
  void *monitor;
} Header;

typedef struct {
  Header header;
  long bounds, length;
  void *elements[];
} Array;

static const Class untyped_class;
static atomic_ulong objects_made;

/* A class whose first fields are its references. */
static Class make_class(size_t size, int references) {
  int header_words = sizeof(Header) / sizeof(void *);
  GC_word bitmap = ((1UL << references) - 1) << header_words;
  return (Class){size, GC_make_descriptor(&bitmap, (size_t)(header_words + references))};
}

/* IL2CPP's compiled code calls its runtime for each `new`, so these are not inlined. */
__attribute__((noinline)) static void *new_object(const Class *class) {
  void *object = GC_gcj_malloc(class->size, (void *)class);
  objects_made++;
  return object;
}

__attribute__((noinline)) static void *new_pointer_free(size_t bytes) {
  Header *header = GC_malloc_kind_global(bytes, GC_I_PTRFREE);
  memset(header, 0, bytes);
  header->class = &untyped_class;
  objects_made++;
  return header;
}

__attribute__((noinline)) static Array *new_array(int length) {
  Array *array = GC_malloc_kind_global(sizeof(Array) + (size_t)length * sizeof(void *), GC_I_NORMAL);
  array->header.class = &untyped_class;
  array->length = length;
  objects_made++;
  return array;
}

/* A reference store with its write barrier. */
#define STORE(slot, value)                                                                         \
  do {                                                                                             \
    void *stored = (value);                                                                        \
    (slot) = stored;                                                                               \
    GC_end_stubborn_change(&(slot));                                                               \
    GC_reachable_here(stored);                                                                     \
  } while (0)

/* ---- Measuring ---- */

static long started, collections_before;

static long microseconds(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1000000L + time.tv_nsec / 1000;
}

static void start_clock(void) {
  collections_before = (long)GC_get_gc_no();
  started = microseconds();
}

static void report(long check) {
  long elapsed = microseconds() - started;
  printf("check=%ld us=%ld gcs=%ld\n", check, elapsed, (long)GC_get_gc_no() - collections_before);
}

/* One step of computing. Built with -fwrapv, so that overflow wraps as in C#. */
static inline long step(long x) { return x * 6364136223846793005L + 1442695040888963407L; }

/* ---- allocate.mini ---- */

enum Mode { ALLOCATE_ONLY, ALLOCATE_RARELY, COLLECTOR_OFF, COMPUTE_ONLY };
enum { RING = 1024, MAX_THREADS = 1000 };

typedef struct Item {
  Header header;
  struct Item *link;
  long value;
} Item;

static Class item_class;

typedef struct {
  enum Mode mode;
  int count;
} Job;

static inline Item *new_item(long value) {
  Item *item = new_object(&item_class);
  item->value = value;
  return item;
}

static long work(Job job) {
  Array *ring = new_array(RING);
  long x = 1;
  if (job.mode == ALLOCATE_RARELY)
    for (int i = 0; i < job.count; i++) {
      x = step(x);
      if ((i & 31) == 0)
        STORE(ring->elements[(i >> 5) & (RING - 1)], new_item(x));
    }
  else if (job.mode == COMPUTE_ONLY)
    for (int i = 0; i < job.count; i++)
      x = step(x);
  else
    for (int i = 0; i < job.count; i++)
      STORE(ring->elements[i & (RING - 1)], new_item(i));
  for (int i = 0; i < RING; i++)
    if (ring->elements[i])
      x += ((Item *)ring->elements[i])->value;
  return x;
}

static void *run_thread(void *job) {
  struct GC_stack_base stack;
  GC_get_stack_base(&stack);
  GC_register_my_thread(&stack);
  long result = work(*(Job *)job);
  GC_unregister_my_thread();
  return (void *)result;
}

static void allocate(enum Mode mode, int thread_count, int count) {
  pthread_t threads[MAX_THREADS];
  Job job = {mode, count};
  long check = 0;
  if (mode == COLLECTOR_OFF)
    GC_disable();
  start_clock();
  for (int i = 0; i < thread_count; i++)
    pthread_create(&threads[i], NULL, run_thread, &job);
  for (int i = 0; i < thread_count; i++) {
    void *result;
    pthread_join(threads[i], &result);
    check += (long)result;
  }
  report(check);
}

/* ---- binary_trees.mini ---- */

typedef struct Node {
  Header header;
  struct Node *left, *right;
} Node;

static Class node_class;

static Node *make_tree(int depth) {
  Node *node = new_object(&node_class);
  if (depth > 0) {
    STORE(node->left, make_tree(depth - 1));
    STORE(node->right, make_tree(depth - 1));
  }
  return node;
}

static int count_nodes(Node *node) {
  return node->left ? 1 + count_nodes(node->left) + count_nodes(node->right) : 1;
}

static void binary_trees(int max_depth) {
  start_clock();
  long check = count_nodes(make_tree(max_depth + 1));
  Node *kept = make_tree(max_depth);
  for (int depth = 4; depth <= max_depth; depth += 2)
    for (int i = 1 << (max_depth - depth + 4); i > 0; i--)
      check += count_nodes(make_tree(depth));
  report(check + count_nodes(kept));
}

/* ---- gcbench.mini ---- */

static Class wide_node_class;
static long nodes_made;

static Node *new_node(Node *left, Node *right) {
  Node *node = new_object(&wide_node_class);
  STORE(node->left, left);
  STORE(node->right, right);
  nodes_made++;
  return node;
}

static void build_top_down(int depth, Node *node) {
  if (depth == 0)
    return;
  STORE(node->left, new_node(NULL, NULL));
  STORE(node->right, new_node(NULL, NULL));
  build_top_down(depth - 1, node->left);
  build_top_down(depth - 1, node->right);
}

static Node *build_bottom_up(int depth) {
  if (depth == 0)
    return new_node(NULL, NULL);
  Node *left = build_bottom_up(depth - 1);
  return new_node(left, build_bottom_up(depth - 1));
}

static int tree_size(int depth) { return (1 << (depth + 1)) - 1; }

static void gcbench(int max_depth) {
  start_clock();
  build_bottom_up(max_depth + 2);
  Node *kept = new_node(NULL, NULL);
  build_top_down(max_depth, kept);
  Array *array = new_pointer_free(sizeof(Array) + 500000 * sizeof(double));
  double *numbers = (double *)array->elements;
  for (int i = 0; i < 250000; i++)
    numbers[i] = 1.0 / (i + 1);
  for (int depth = 4; depth <= max_depth; depth += 2) {
    int repeats = 2 * tree_size(max_depth + 2) / tree_size(depth);
    for (int i = 0; i < repeats; i++)
      build_top_down(depth, new_node(NULL, NULL));
    for (int i = 0; i < repeats; i++)
      build_bottom_up(depth);
  }
  int intact = count_nodes(kept) == tree_size(max_depth) && numbers[1023] == 1.0 / 1024;
  report(intact ? nodes_made : -1);
}

/* ---- frames.mini ---- */

enum { CHUNK = 1000 };

typedef struct {
  Header header;
  long a, b, c, d;
} Payload;

typedef struct Entity {
  Header header;
  struct Entity *peer;
  Payload *data;
  long id, hits;
} Entity;

static Class entity_class;

static int next_random(int bound) {
  static long seed = 1;
  seed = step(seed);
  return (int)((seed >> 33) & 2147483647L) % bound;
}

static Entity *pick(Array *world) {
  Array *chunk = world->elements[next_random((int)world->length)];
  return chunk->elements[next_random(CHUNK)];
}

static long run_frame(Array *world, int frame) {
  long sum = 0;
  for (int i = 0; i < 500; i++) {
    Entity *entity = pick(world);
    Payload *payload = new_pointer_free(sizeof(Payload));
    payload->a = entity->data->a + frame;
    STORE(entity->data, payload);
    STORE(entity->peer, pick(world));
    entity->hits++;
    sum += payload->a;
  }
  for (int i = 0; i < 200; i++) {
    Item *head = NULL;
    for (int j = 0; j < 100; j++) {
      Item *item = new_item(j);
      STORE(item->link, head);
      head = item;
    }
    for (Item *item = head; item; item = item->link)
      sum += item->value;
  }
  return sum;
}

static Array *build_world(int chunks) {
  Array *world = new_array(chunks);
  for (int c = 0; c < chunks; c++) {
    Array *chunk = new_array(CHUNK);
    STORE(world->elements[c], chunk);
    for (int i = 0; i < CHUNK; i++) {
      Entity *entity = new_object(&entity_class);
      entity->id = c * CHUNK + i;
      STORE(entity->data, new_pointer_free(sizeof(Payload)));
      entity->data->a = i;
      STORE(entity->peer, chunk->elements[i / 2]);
      STORE(chunk->elements[i], entity);
    }
  }
  return world;
}

static void frames(int chunks, int frame_count) {
  Array *world = build_world(chunks);
  long check = 0, worst = 0;
  GC_gcollect();
  start_clock();
  for (int frame = 0; frame < frame_count; frame++) {
    long start = microseconds();
    check += run_frame(world, frame);
    long elapsed = microseconds() - start;
    worst = elapsed > worst ? elapsed : worst;
  }
  report(check);
  GC_reachable_here(world);
  printf("max=%ld\n", worst);
}

static void set_up_collector(void) {
#if GC_VERSION_MAJOR >= 8 /* Unity's fork is built this way */
  GC_set_markers_count(1);
  GC_set_manual_vdb_allowed(1);
#endif
  GC_set_no_dls(1); /* the C library's data holds no roots */
  GC_INIT();
  GC_allow_register_threads(); /* without this, a one-thread program would skip the lock */
  GC_init_gcj_malloc(0, NULL);
  GC_enable_incremental();
  GC_set_time_limit(3);
  GC_set_full_freq(19);
  GC_set_min_bytes_allocd(MIN_TRIGGER);
}

int main(int argc, char **argv) {
  set_up_collector();
  item_class = make_class(sizeof(Item), 1);
  node_class = make_class(sizeof(Node), 2);
  wide_node_class = make_class(sizeof(Node) + 2 * sizeof(int), 2);
  entity_class = make_class(sizeof(Entity), 2);

  if (argc == 5 && !strcmp(argv[1], "allocate") && atoi(argv[3]) <= MAX_THREADS)
    allocate(atoi(argv[2]), atoi(argv[3]), atoi(argv[4]));
  else if (argc == 3 && !strcmp(argv[1], "binary_trees"))
    binary_trees(atoi(argv[2]));
  else if (argc == 3 && !strcmp(argv[1], "gcbench"))
    gcbench(atoi(argv[2]));
  else if (argc == 4 && !strcmp(argv[1], "frames"))
    frames(atoi(argv[2]), atoi(argv[3]));
  else {
    fputs("usage: twins allocate MODE THREADS COUNT | binary_trees DEPTH | gcbench DEPTH |\n"
          "             frames CHUNKS FRAMES\n",
          stderr);
    return 2;
  }
  return 0;
}
