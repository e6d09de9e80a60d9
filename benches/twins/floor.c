/* The floor under any allocator: `floor THREADS COUNT`.
 *
 * Each thread bump-allocates COUNT objects of 32 bytes in a buffer of its own, and stores each in a
 * ring, as allocate.mini does. A refill zeroes 8 KB, as CoreCLR's does. There is no barrier and no
 * collection: the buffer is simply used again. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { BUFFER_BYTES = 1 << 20, REFILL_BYTES = 8192, RING = 1024, MAX_THREADS = 64 };

typedef struct Item {
  const void *type, *monitor;
  struct Item *link;
  long value;
} Item;

static const char descriptor[8];
static long objects_per_thread;

static long microseconds(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1000000L + time.tv_nsec / 1000;
}

static void *work(void *memory) {
  Item *ring[RING];
  char *buffer = memory, *cursor = buffer, *limit = buffer;
  long count = objects_per_thread, check = 1;
  for (long i = 0; i < count; i++) {
    if (__builtin_expect(cursor + sizeof(Item) > limit, 0)) {
      if (limit == buffer + BUFFER_BYTES)
        cursor = buffer;
      limit = cursor + REFILL_BYTES;
      memset(cursor, 0, REFILL_BYTES);
    }
    Item *item = (Item *)cursor;
    cursor += sizeof(Item);
    item->type = descriptor;
    item->value = i;
    ring[i & (RING - 1)] = item;
    __asm__ volatile("" ::"r"(ring) : "memory"); /* keeps the compiler from dropping stores */
  }
  for (long i = 0; i < RING && i < count; i++)
    check += ring[i]->value;
  return (void *)check;
}

int main(int argc, char **argv) {
  int thread_count = argc == 3 ? atoi(argv[1]) : 0;
  if (thread_count < 1 || thread_count > MAX_THREADS) {
    fputs("usage: floor THREADS COUNT, with 1 to 64 threads\n", stderr);
    return 2;
  }
  objects_per_thread = atol(argv[2]);
  pthread_t threads[MAX_THREADS];
  char *buffers[MAX_THREADS];
  for (int i = 0; i < thread_count; i++) {
    buffers[i] = aligned_alloc(4096, BUFFER_BYTES);
    memset(buffers[i], 1, BUFFER_BYTES); /* takes the page faults before the clock starts */
  }

  long check = 0, start = microseconds();
  for (int i = 0; i < thread_count; i++)
    pthread_create(&threads[i], NULL, work, buffers[i]);
  for (int i = 0; i < thread_count; i++) {
    void *result;
    pthread_join(threads[i], &result);
    check += (long)result;
  }
  printf("check=%ld us=%ld\n", check, microseconds() - start);
  return 0;
}
