/* The library that `run --memory` preloads. It passes each call on to the program's real allocator, and tells
 * the agent. A free is reported before it happens and an allocation after, so that the order of the reports
 * is right when one thread gets the block that another has just freed.
 *
 * With WRAPS_CXX it also has the C++ operators, for allocators that define their own. */

#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/ioctl.h>

#include "recorder/common/tl-allocator-hooks.h"

#define EXPORT __attribute__ ((visibility ("default")))
#define PER_THREAD __thread __attribute__ ((tls_model ("initial-exec")))

#define FOR_EACH_FUNCTION(X)                                                                                 \
  X (malloc)                                                                                                 \
  X (calloc) X (realloc) X (free) X (posix_memalign) X (aligned_alloc) X (memalign) X (valloc) X (pvalloc)
#define DECLARE_NEXT(name) static __typeof__ (name) *next_##name;
#define FIND_NEXT(name) next_##name = dlsym (RTLD_NEXT, #name);

FOR_EACH_FUNCTION (DECLARE_NEXT)

static TlAllocatorHooks hooks;
static enum
{
  NOT_STARTED,
  STARTING,
  STARTED
} state;

/* dlsym() may allocate before the real allocator has been found. */
static _Alignas(16) char early_blocks[4096];
static size_t n_early_bytes;

#ifdef WRAPS_CXX
/* An operator may go through malloc() and free() after all, and its block must count only once. */
static PER_THREAD const void *last_allocated;
static PER_THREAD const void *being_deleted;
#endif

/* The first call comes before any constructor, and before there is a second thread. */
static bool
start (void)
{
  int saved = errno;

  if (state == STARTING)
    return false;
  state = STARTING;
  FOR_EACH_FUNCTION (FIND_NEXT)
  ioctl (-1, TL_CONNECT_ALLOCATOR, &hooks);
  errno = saved;
  state = STARTED;
  return true;
}

static inline bool
is_ready (void)
{
  return __builtin_expect (state == STARTED, 1) || start ();
}

static void *
allocate_early (size_t size)
{
  if (size > sizeof early_blocks - n_early_bytes)
    return NULL;
  n_early_bytes += (size + 15) / 16 * 16;
  return early_blocks + n_early_bytes - (size + 15) / 16 * 16;
}

static inline bool
is_early (const void *block)
{
  return (const char *) block >= early_blocks && (const char *) block < early_blocks + sizeof early_blocks;
}

/* This must be inlined, so that the frame is that of the function that the program called. */
static inline __attribute__ ((always_inline)) void *
report_allocation (void *block, size_t size)
{
  if (block != NULL && hooks.allocated != NULL)
    hooks.allocated (block, size, __builtin_frame_address (0));
#ifdef WRAPS_CXX
  last_allocated = block;
#endif
  return block;
}

static inline void
report_free (const void *block)
{
#ifdef WRAPS_CXX
  if (block == being_deleted)
    return;
#endif
  if (block != NULL && hooks.freed != NULL)
    hooks.freed (block);
}

EXPORT void *
malloc (size_t size)
{
  return is_ready () ? report_allocation (next_malloc (size), size) : allocate_early (size);
}

EXPORT void *
calloc (size_t count, size_t size)
{
  return is_ready () ? report_allocation (next_calloc (count, size), count * size)
                     : allocate_early (count * size);
}

EXPORT void
free (void *block)
{
  if (block == NULL || is_early (block) || !is_ready ())
    return;
  report_free (block);
  next_free (block);
}

EXPORT void *
realloc (void *block, size_t size)
{
  char *moved;

  if (is_early (block) || !is_ready ())
    {
      moved = state == STARTED ? report_allocation (next_malloc (size), size) : allocate_early (size);
      for (size_t i = 0; moved != NULL && i < size && is_early ((char *) block + i); i++)
        moved[i] = ((volatile char *) block)[i];
      return moved;
    }

  report_free (block);
  moved = next_realloc (block, size);
  /* After a failure, the old block lives on. */
  if (moved == NULL && block != NULL && size > 0)
    report_allocation (block, malloc_usable_size (block));
  return report_allocation (moved, size);
}

EXPORT int
posix_memalign (void **block, size_t alignment, size_t size)
{
  int error = is_ready () ? next_posix_memalign (block, alignment, size) : ENOMEM;

  report_allocation (error == 0 ? *block : NULL, size);
  return error;
}

EXPORT void *
aligned_alloc (size_t alignment, size_t size)
{
  return is_ready () ? report_allocation (next_aligned_alloc (alignment, size), size) : NULL;
}

EXPORT void *
memalign (size_t alignment, size_t size)
{
  return is_ready () ? report_allocation (next_memalign (alignment, size), size) : NULL;
}

EXPORT void *
valloc (size_t size)
{
  return is_ready () ? report_allocation (next_valloc (size), size) : NULL;
}

EXPORT void *
pvalloc (size_t size)
{
  return is_ready () ? report_allocation (next_pvalloc (size), size) : NULL;
}

#ifdef WRAPS_CXX

/* No operator has more than three arguments, and all are passed in registers. So one signature serves. */
#define WRAP_NEW(name)                                                                                       \
  EXPORT void *name (size_t size, size_t second, size_t third);                                              \
  EXPORT void *name (size_t size, size_t second, size_t third)                                               \
  {                                                                                                          \
    static __typeof__ (name) *next;                                                                          \
    void *block;                                                                                             \
                                                                                                             \
    next = is_ready () && next == NULL ? dlsym (RTLD_NEXT, #name) : next;                                    \
    last_allocated = NULL;                                                                                   \
    block = next (size, second, third);                                                                      \
    return block == last_allocated ? block : report_allocation (block, size);                                \
  }

#define WRAP_DELETE(name)                                                                                    \
  EXPORT void name (void *block, size_t second, size_t third);                                               \
  EXPORT void name (void *block, size_t second, size_t third)                                                \
  {                                                                                                          \
    static __typeof__ (name) *next;                                                                          \
                                                                                                             \
    next = is_ready () && next == NULL ? dlsym (RTLD_NEXT, #name) : next;                                    \
    report_free (block);                                                                                     \
    being_deleted = block;                                                                                   \
    next (block, second, third);                                                                             \
    being_deleted = NULL;                                                                                    \
  }

#define WRAP_OPERATORS(new, delete)                                                                          \
  WRAP_NEW (new##m)                                                                                          \
  WRAP_NEW (new##mRKSt9nothrow_t)                                                                            \
  WRAP_NEW (new##mSt11align_val_t)                                                                           \
  WRAP_NEW (new##mSt11align_val_tRKSt9nothrow_t)                                                             \
  WRAP_DELETE (delete##Pv)                                                                                   \
  WRAP_DELETE (delete##Pvm)                                                                                  \
  WRAP_DELETE (delete##PvRKSt9nothrow_t)                                                                     \
  WRAP_DELETE (delete##PvSt11align_val_t)                                                                    \
  WRAP_DELETE (delete##PvmSt11align_val_t)                                                                   \
  WRAP_DELETE (delete##PvSt11align_val_tRKSt9nothrow_t)

/* NOLINTBEGIN(clang-analyzer-core.CallAndMessage): a program that calls an operator has a library with it. */
WRAP_OPERATORS (_Znw, _Zdl)
WRAP_OPERATORS (_Zna, _Zda)
/* NOLINTEND(clang-analyzer-core.CallAndMessage) */

#endif
