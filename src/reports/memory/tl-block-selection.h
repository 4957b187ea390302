/* The blocks that a query asks for. */

#pragma once

#include "model/tl-memory.h"
#include "query/tl-report.h"
#include "reports/memory/tl-lifetime.h"

G_BEGIN_DECLS

#define TL_TAKES_BLOCKS                                                                                      \
  (TL_TAKES_RANGE | TL_TAKES (THREAD) | TL_TAKES (HEAP) | TL_TAKES (RULE) | TL_TAKES (AT)                    \
   | TL_TAKES (SKIP_FRAMES) | TL_TAKES (METADATA) | TL_TAKES (STACK))

/* Memory events from `first` on. An event before it wraps to past any count. */
typedef struct
{
  guint64 first;
  guint64 count;
} TlEventRange;

enum
{
  TL_CONTEXT_LEFT_OUT,
  TL_CONTEXT_OTHER_HEAP,
  TL_CONTEXT_TAKEN
};

/* Lifetimes are compared in event numbers, which costs no look-up per block. */
typedef struct
{
  const TlRun *run;
  const TlLifetimeRule *rule;
  TlEventRange allocated[2];
  TlEventRange freed[2];
  guint32 first_block; /* no block outside these two matches */
  guint32 end_block;
  guint8 *contexts; /* TL_CONTEXT_ values */
  gboolean only_temporary;
  GArray *pages; /* for a rule about paging, the TlSwap pointers by address */
} TlBlockSelection;

gboolean tl_block_selection_check (const TlQuery *query, GError **error);
/* Also gives the run's table its remark. */
gboolean tl_block_selection_init (TlBlockSelection *self, const TlRun *run, GError **error);
void tl_block_selection_clear (TlBlockSelection *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (TlBlockSelection, tl_block_selection_clear)

gboolean tl_block_selection_is_paged (const TlBlockSelection *self, const TlBlock *block);

/* Whether an event within the run's range is also outside its gaps. */
static inline gboolean
tl_run_takes_memory_event (const TlRun *run, guint32 event)
{
  return G_LIKELY (run->when.spans == NULL)
         || tl_when_contains (&run->when, tl_snapshot_get_memory_time (run->snapshot, event));
}

/* Returns a bit for each of the rule's lifetimes that the block has, or 0 if more than --heap excludes it. */
static inline guint
tl_block_selection_match_any_heap (const TlBlockSelection *self, const TlBlock *block)
{
  guint32 freed = tl_block_get_free_event (block, self->run->snapshot);
  guint found = 0;

  for (guint i = 0; i < 2; i++)
    found |= (guint) ((block->alloc_event - self->allocated[i].first < self->allocated[i].count)
                      & (freed - self->freed[i].first < self->freed[i].count))
             << i;
  return found != 0 && self->contexts[block->context] && !block->backs_heap
                 && (!self->only_temporary || freed == block->alloc_event + 1)
                 && tl_run_takes_memory_event (self->run, block->alloc_event)
                 && tl_filters_take_callstack (&self->run->filters, self->run->snapshot, block->callstack)
                 && (self->pages == NULL || tl_block_selection_is_paged (self, block))
             ? found
             : 0;
}

static inline guint
tl_block_selection_match (const TlBlockSelection *self, const TlBlock *block)
{
  return self->contexts[block->context] == TL_CONTEXT_TAKEN ? tl_block_selection_match_any_heap (self, block)
                                                            : 0;
}

typedef enum
{
  TL_BLOCKS_BY_CONTEXT = 1 << 0,
  TL_BLOCKS_BY_CALLSTACK = 1 << 1,
  TL_BLOCKS_BY_SIZE = 1 << 2,
} TlBlockKeys;

typedef struct
{
  guint64 count;
  guint64 bytes;
  gint64 change;
  guint64 largest_size;
  guint32 largest;
} TlBlockSum;

void tl_block_sum_add (TlBlockSum *self, const TlBlockSum *other);

/* Returns a TlBlockSum for each set of blocks that agree in @keys, so that names are worked out once for
 * each. */
TlVector tl_block_selection_sum (const TlBlockSelection *self, TlBlockKeys keys);

/* Sizes are classed by their number of bits. */
static inline guint
tl_block_get_size_class (const TlBlock *block)
{
  return block->size > 0 ? g_bit_storage (block->size) : 0;
}

G_END_DECLS
