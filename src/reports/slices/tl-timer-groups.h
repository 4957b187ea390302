/* The statistics of slices in nested groups, as `timers --by thread,name` asks. */

#pragma once

#include "query/tl-groups.h"
#include "reports/slices/tl-timer-stats.h"

G_BEGIN_DECLS

typedef struct
{
  TlGroup group;
  TlTimerStat stat;
} TlTimerGroup;

gboolean tl_timer_groups_check (const TlQuery *query, GError **error);

/* Calls @add for each group, above those inside it. The group is valid only during the call. */
gboolean tl_timer_groups_collect (TlRun *run, void (*add) (TlTable *table, const TlTimerGroup *group),
                                  GError **error);

G_END_DECLS
