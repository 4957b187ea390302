/* The blocks that a query's --rule, --at, --heap, --thread and range choose. */

#pragma once

#include "model/tl-memory.h"
#include "reports/tl-report.h"

#define TL_TAKES_BLOCKS                                                                                      \
  (TL_TAKES_RANGE | TL_TAKES (THREAD) | TL_TAKES (HEAP) | TL_TAKES (RULE) | TL_TAKES (AT)                    \
   | TL_TAKES (SKIP_FRAMES))

/* Lifetimes are compared in event numbers, which costs no look-up per block. */
typedef struct
{
  const TlSnapshot *snapshot;
  guint32 first_alloc;
  guint32 end_alloc;
  guint32 first_free;
  guint8 *contexts;
} TlBlockSelection;

gboolean tl_block_selection_check (const TlQuery *query, GError **error);
gboolean tl_block_selection_init (TlBlockSelection *self, const TlRun *run, GError **error);
void tl_block_selection_clear (TlBlockSelection *self);

static inline gboolean
tl_block_selection_takes (const TlBlockSelection *self, const TlBlock *block)
{
  return block->alloc_event >= self->first_alloc && block->alloc_event < self->end_alloc
         && tl_block_get_free_event (block, self->snapshot) >= self->first_free
         && self->contexts[block->context] && !block->backs_heap;
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (TlBlockSelection, tl_block_selection_clear)
