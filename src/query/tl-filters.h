/* The options that narrow a report to the work that was done for something: --metadata and --stack. */

#pragma once

#include "model/tl-code.h"
#include "query/tl-query.h"

/* All zeros takes everything. */
typedef struct
{
  guint8 *metadata_stacks; /* whether each passes, or NULL for all */
  guint8 *stack_nodes;
} TlFilters;

/* A pattern that matches nothing in the trace is an error. */
gboolean tl_filters_init (TlFilters *self, const TlQuery *query, const TlSnapshot *snapshot, GError **error);
void tl_filters_clear (TlFilters *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (TlFilters, tl_filters_clear)

static inline gboolean
tl_filters_take_metadata (const TlFilters *self, guint32 stack)
{
  return self->metadata_stacks == NULL || self->metadata_stacks[stack];
}

static inline gboolean
tl_filters_take_stack (const TlFilters *self, guint32 innermost)
{
  return self->stack_nodes == NULL || self->stack_nodes[innermost];
}

static inline gboolean
tl_filters_take_callstack (const TlFilters *self, const TlSnapshot *snapshot, guint32 callstack)
{
  return G_LIKELY (self->stack_nodes == NULL)
         || self->stack_nodes[tl_snapshot_get_innermost (snapshot, callstack)];
}

/* Returns pages that say for each stack node whether a function, a module or a FILE:LINE of it or of its
 * callers matches. */
guint8 *tl_snapshot_match_stacks (const TlSnapshot *snapshot, GPatternSpec *pattern);

/* Returns pages that say for each metadata value whether it matches: one of its fields, all of them as
 * "Name=Rock, Class=Mesh", or those within "Type(…)". */
guint8 *tl_snapshot_match_metadata (const TlSnapshot *snapshot, GPatternSpec *pattern);
