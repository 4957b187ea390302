#include "base/system/tl-pages.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "base/system/tl-cache.h"
#include "base/text/tl-error.h"

/* Below this a mapping costs more than it saves. */
#define SMALLEST_MAPPING ((gsize) 64 << 10)
#define HUGE_PAGE ((gsize) 2 << 20)

/* Clearing a page costs far less than faulting in a new one, so a few freed mappings are kept. */
#define N_SPARES 16
#define LARGEST_SPARE ((gsize) 1280 << 10)

/* AddressSanitizer sees only into the heap. */
#if defined(__SANITIZE_ADDRESS__) || defined(FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION)
#define PREFERS_HEAP TRUE
#else
#define PREFERS_HEAP FALSE
#endif

typedef enum
{
  BACKING_HEAP,
  BACKING_ANONYMOUS,
  BACKING_FILE
} Backing;

typedef struct
{
  gsize size;
  Backing backing;
} __attribute__ ((aligned (16))) Header;

static Header *_Atomic spares[N_SPARES];
static _Atomic guint64 budget;
static _Atomic guint64 in_use;
static GPrivate thread_failure = G_PRIVATE_INIT ((GDestroyNotify) g_error_free);

/* The other half is for the heap and the stacks. */
static guint64
get_half_of_limit (void)
{
  struct rlimit limit;

  return getrlimit (RLIMIT_DATA, &limit) == 0 ? limit.rlim_cur / 2 : G_MAXUINT64;
}

void
tl_pages_set_budget (guint64 bytes)
{
  budget = CLAMP (bytes, 1, get_half_of_limit ());
}

static guint64
get_budget (void)
{
  if (budget == 0)
    tl_pages_set_budget ((guint64) sysconf (_SC_PHYS_PAGES) * sysconf (_SC_PAGESIZE) / 2);

  return budget;
}

double
tl_pages_get_share_in_use (void)
{
  return (double) in_use / (double) get_budget ();
}

static Header *
take_from_heap (gsize size)
{
  Header *header = g_malloc0 (size);

  in_use += size;
  *header = (Header){ size, BACKING_HEAP };
  return header;
}

static Header *
take_spare (gsize size)
{
  for (guint i = 0; size <= LARGEST_SPARE && i < N_SPARES; i++)
    {
      Header *spare = spares[i] != NULL ? atomic_exchange (&spares[i], NULL) : NULL;

      if (spare != NULL && spare->size == size)
        {
          memset (spare + 1, 0, size - sizeof *spare);
          in_use += size;
          return spare;
        }
      if (spare != NULL && (spare = atomic_exchange (&spares[i], spare)) != NULL)
        munmap (spare, spare->size);
    }
  return NULL;
}

/* Returns the mapping that has to make room, if any. */
static Header *
keep_spare (Header *header)
{
  static _Atomic guint next;

  for (guint i = 0; i < N_SPARES; i++)
    if (atomic_compare_exchange_strong (&spares[i], &(Header *){ NULL }, header))
      return NULL;
  return atomic_exchange (&spares[next++ % N_SPARES], header);
}

static Header *
map_anonymous (gsize size)
{
  gpointer memory = mmap (NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

  if (memory == MAP_FAILED)
    return NULL;

  /* Faulting in small pages is a fifth of a load. Only large mappings can afford a half-used huge one. */
  if (size >= 2 * HUGE_PAGE)
    madvise (memory, size, MADV_HUGEPAGE);

  /* Starting a symbol worker would otherwise copy the page tables of the whole trace, and halt every thread.
   */
  madvise (memory, size, MADV_DONTFORK);

  in_use += size;
  *(Header *) memory = (Header){ size, BACKING_ANONYMOUS };
  return memory;
}

static Header *
map_cache_file (gsize size)
{
  g_autofree char *folder = tl_cache_dup_folder ();
  g_autofree char *path = g_build_filename (folder, "pages-XXXXXX", NULL);
  gpointer memory = MAP_FAILED;
  int fd = g_mkdir_with_parents (folder, 0700) == 0 ? g_mkstemp_full (path, O_RDWR | O_CLOEXEC, 0600) : -1;
  int cause = errno;

  if (fd >= 0)
    {
      g_unlink (path);
      /* Reserving the blocks now turns a full disk into an error here, instead of SIGBUS later. */
      cause = posix_fallocate (fd, 0, (off_t) size);
      if (cause == 0)
        {
          memory = mmap (NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
          cause = errno;
        }
      close (fd);
    }

  if (memory == MAP_FAILED)
    {
      tl_pages_take_failure (
          g_error_new (TL_ERROR, TL_ERROR_UNREADABLE,
                       _ ("The memory budget is used up, and the cache folder “%s” cannot take the rest: %s"),
                       folder, g_strerror (cause)));
      return NULL;
    }

  *(Header *) memory = (Header){ size, BACKING_FILE };
  return memory;
}

gpointer
tl_pages_alloc (gsize size)
{
  Header *header = NULL;

  /* LeakSanitizer does not take a pointer past the end of a block for a reference to it. */
  size = sizeof (Header) + MAX (size, 1);

  if (size < SMALLEST_MAPPING)
    return take_from_heap (size) + 1;

  if (in_use + size <= get_budget () && (header = take_spare (size)) == NULL)
    header = PREFERS_HEAP ? take_from_heap (size) : map_anonymous (size);
  if (header == NULL)
    header = map_cache_file (size);
  if (header == NULL)
    header = map_anonymous (size);
  if (header == NULL)
    header = take_from_heap (size);

  return header + 1;
}

void
tl_pages_free (gpointer memory)
{
  Header *header;

  if (memory == NULL)
    return;

  header = (Header *) memory - 1;
  if (header->backing != BACKING_FILE)
    in_use -= header->size;

  if (header->backing == BACKING_HEAP)
    g_free (header);
  else if (header->backing == BACKING_FILE || header->size > LARGEST_SPARE
           || (header = keep_spare (header)) != NULL)
    munmap (header, header->size);
}

void
tl_pages_take_failure (GError *failure)
{
  if (g_private_get (&thread_failure) == NULL)
    g_private_set (&thread_failure, failure);
  else
    g_error_free (failure);
}

gboolean
tl_pages_check (GError **error)
{
  GError *failure = g_private_get (&thread_failure);

  if (failure == NULL)
    return TRUE;

  g_private_set (&thread_failure, NULL);
  g_propagate_error (error, failure);
  return FALSE;
}
