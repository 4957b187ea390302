/* The memory that the recorder shares with every recorded process. All their threads append records to one
 * ring, which gives the records one order, and the recorder takes them out. Nobody takes a lock, so a process
 * may be killed at any moment. */

#pragma once

#include <linux/futex.h>
#include <pthread.h>
#include <stdatomic.h>

#include "recorder/common/tl-calls.h"

#define TL_RING_SIZE ((guint64) 8 << 20)
#define TL_RING_MAX_RECORD ((guint64) 64 << 10)
#define TL_RING_PATH_SIZE 256
#define TL_RING_N_ANSWERS 1024
#define TL_CACHE_LINE __attribute__ ((aligned (128)))

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): each side writes to cache lines of its own. */
typedef struct
{
  gboolean records_files;
  gboolean records_memory;
  char own_path[TL_RING_PATH_SIZE]; /* by which a new program maps the ring, or a System V id */
  char agent_path[TL_RING_PATH_SIZE];
  char allocator_path[TL_RING_PATH_SIZE];
  char cxx_allocator_path[TL_RING_PATH_SIZE];
  _Atomic gboolean is_stopped;

  /* The recorder holds this. It is robust, so the kernel marks it if the recorder dies. */
  pthread_mutex_t recorder_lives;

  /* By a thread's id, whether its TL_RING_ATTACH has been dealt with. */
  _Atomic guint32 answers[TL_RING_N_ANSWERS];

  TL_CACHE_LINE _Atomic guint32 last_id; /* of threads, modules and saved metadata */
  TL_CACHE_LINE _Atomic guint64 head;    /* these two count bytes, and never wrap */
  TL_CACHE_LINE _Atomic guint64 tail;

  /* A record that starts near the end runs on into the spare room. */
  TL_CACHE_LINE guint8 data[TL_RING_SIZE + TL_RING_MAX_RECORD];
} TlRing;

/* Each comment says what `number` is, and what follows the record's head. Text ends with a NUL. */
typedef enum
{
  TL_RING_THREAD,      /* the id of the process's first thread; TlRingThread */
  TL_RING_THREAD_END,  /* the reads and writes that the agent missed; the thread's name */
  TL_RING_THREAD_NAME, /* nothing; the name */
  TL_RING_FORK,        /* the id that the child will have */
  TL_RING_PROGRAM,     /* the number of arguments; the time, the name, the arguments */
  TL_RING_EXIT,        /* a child's process id, or 0 for the thread's own process; the time, a wait status */
  TL_RING_MODULE,      /* its id; the build id in hex, the path */
  TL_RING_STACK,       /* whether it is cut; its hash, a TlRingFrame for each frame from the innermost */
  TL_RING_CALL,        /* nothing; the stack's hash, TlCall, the call's texts */
  TL_RING_ALLOCATION,  /* nothing; the address, the size, the stack's hash */
  TL_RING_FREE,        /* nothing; the address */
  TL_RING_ANNOTATION,  /* its kind; the time, a value, the name, the text */
  TL_RING_NOTICE,      /* a TlNotice; its subject */
  TL_RING_ATTACH,      /* a TlNotice, which says why; TlRingAttach, the program's path */
} TlRingKind;

typedef struct
{
  _Atomic guint64 seal; /* see tl_ring_make_seal() */
  guint32 thread;
  guint32 number;
  guint64 words[];
} TlRingRecord;

typedef struct
{
  gint64 time;
  guint32 pid;
  guint32 tid;
} TlRingThread;

typedef struct
{
  guint64 offset; /* in the module's file, or without a module the address */
  guint32 module;
  gboolean is_return;
} TlRingFrame;

typedef struct
{
  guint32 tid;
  gboolean awaits_exec;
} TlRingAttach;

#define TL_SEAL_POSITION_SHIFT 24
#define TL_SEAL_SIZE_SHIFT 8

/* A writer stores this last. It includes the record's position, so that neither an older record nor a part of
 * one can be taken for it, and nothing has to be cleared. */
static inline guint64
tl_ring_make_seal (guint64 position, guint64 size, TlRingKind kind)
{
  const guint64 scramble = 0xa5c396e1d7;

  return (position / 8 ^ scramble) << TL_SEAL_POSITION_SHIFT | size / 8 << TL_SEAL_SIZE_SHIFT | kind;
}

static inline TlRingRecord *
tl_ring_get_record (TlRing *self, guint64 position)
{
  return (TlRingRecord *) (self->data + position % TL_RING_SIZE);
}

static inline guint32
tl_ring_new_id (TlRing *self)
{
  return ++self->last_id;
}

/* Whether the recorder still takes records. */
static inline gboolean
tl_ring_is_open (const TlRing *self)
{
  return !atomic_load_explicit (&self->is_stopped, memory_order_relaxed)
         && !(*(const volatile int *) &self->recorder_lives & FUTEX_OWNER_DIED);
}
