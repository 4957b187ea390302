#include "reports/tl-block-selection.h"

#include <glib/gi18n.h>

#include "base/tl-error.h"
#include "base/tl-pages.h"
#include "base/tl-pattern.h"
#include "reports/tl-moment.h"

enum
{
  RULE_LIVE,
  RULE_ALL
};

static const char *const rules[] = { "live", "all", NULL };

static gboolean
read_rule (const TlQuery *query, const TlSnapshot *snapshot, guint *rule, TlTime *moment, GError **error)
{
  const char *at = tl_query_get (query, TL_OPTION_AT);

  if (!tl_query_get_choice (query, TL_OPTION_RULE, rules, rule, error))
    return FALSE;

  if (at != NULL && (*rule == RULE_ALL || g_strv_length (query->values[TL_OPTION_AT]) > 1))
    {
      g_set_error_literal (error, TL_ERROR, TL_ERROR_USAGE,
                           _ ("The rule “live” takes one --at, and “all” takes none."));
      return FALSE;
    }

  *moment = TL_TIME_MAX - 1;
  return at == NULL || tl_moment_resolve (at, snapshot, TL_TIME_MIN, moment, error);
}

gboolean
tl_block_selection_check (const TlQuery *query, GError **error)
{
  TlTime moment;
  guint rule;

  return read_rule (query, NULL, &rule, &moment, error);
}

gboolean
tl_block_selection_init (TlBlockSelection *self, const TlRun *run, GError **error)
{
  const TlSnapshot *snapshot = run->snapshot;
  g_autoptr (GPatternSpec) heap = tl_pattern_new (tl_query_get (run->query, TL_OPTION_HEAP));
  TlTime moment;
  guint rule;

  if (!read_rule (run->query, snapshot, &rule, &moment, error))
    return FALSE;

  self->snapshot = snapshot;
  self->first_alloc = tl_snapshot_count_memory_events_before (snapshot, run->range.from);
  self->end_alloc = tl_snapshot_count_memory_events_before (snapshot, MIN (run->range.to, moment + 1));
  self->first_free = rule == RULE_LIVE ? tl_snapshot_count_memory_events_before (snapshot, moment + 1) : 0;
  self->contexts = tl_pages_new (guint8, snapshot->n_block_contexts);

  for (guint32 i = 1; i < snapshot->n_block_contexts; i++)
    {
      const TlBlockContext *context = tl_snapshot_get_block_context (snapshot, i);

      self->contexts[i] = run->threads[context->thread]
                          && tl_pattern_match (heap, tl_trace_get_name (snapshot->trace, context->heap));
    }

  return TRUE;
}

void
tl_block_selection_clear (TlBlockSelection *self)
{
  tl_pages_free (self->contexts);
}
