/* Numbers the timers: labels that reports do not tell apart share one. Ids follow first appearance, so later
 * snapshots keep them unless a label is renamed. */

#pragma once

#include "model/tl-frames.h"

typedef enum
{
  TL_TIMERS_BY_NAME,
  TL_TIMERS_BY_NAME_AND_CATEGORY
} TlTimerGrouping;

/* All zeros can be cleared. */
typedef struct
{
  guint32 n_labels;
  guint32 n_timers;
  guint32 *by_label;
  const TlLabel **labels; /* the first of each timer */
} TlTimerSet;

TlTimerSet tl_timer_set_make (const TlSnapshot *snapshot, TlTimerGrouping grouping);
void tl_timer_set_clear (TlTimerSet *self);

static inline guint32
tl_timer_set_find_slice (const TlTimerSet *self, const TlSlice *slice)
{
  return self->by_label[tl_slice_get_item (slice)];
}

/* Finds the first timer with exactly this name. */
gboolean tl_timer_set_find_name (const TlTimerSet *self, const char *name, guint32 *timer, GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (TlTimerSet, tl_timer_set_clear)
