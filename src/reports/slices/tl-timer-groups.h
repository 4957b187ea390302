/* The statistics of slices in nested groups, as `timers --by thread,name` asks. */

#pragma once

#include "query/tl-group-by.h"
#include "reports/slices/tl-timer-stats.h"

G_BEGIN_DECLS

typedef struct
{
  TlGroup group;
  TlTimerStat stat;
} TlTimerGroup;

gboolean tl_timer_groups_check (const TlQuery *query, GError **error);

/* Whether --category and --timer choose @label. */
gboolean tl_run_takes_timer (const TlRun *run, const TlLabel *label);

/* Adds a row for each group. @make_item is given a TlTimerGroup. */
gboolean tl_timer_groups_collect (TlRun *run, void (*make_item) (gconstpointer group, gpointer item),
                                  GError **error);

G_END_DECLS
