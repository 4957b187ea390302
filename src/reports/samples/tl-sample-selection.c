#include "reports/samples/tl-sample-selection.h"

#include <glib/gi18n.h>

#include "base/system/tl-pages.h"
#include "base/text/tl-error.h"
#include "base/text/tl-pattern.h"
#include "base/text/tl-units.h"
#include "model/tl-scheduling.h"

/* Names are compared without regard to case. With @ignores_modifiers, "cycles" also names "cycles:u" and
 * "cycles/period=1000/". */
static gboolean
is_called (const char *name, const char *wanted, gboolean ignores_modifiers)
{
  gsize length = strlen (wanted);

  return name != NULL && g_ascii_strncasecmp (name, wanted, length) == 0
         && (name[length] == '\0' || (ignores_modifiers && strchr (":/", name[length]) != NULL));
}

/* Lists the events that have samples and are not @excluded, which may be NULL. */
static char *
dup_event_names (const TlSnapshot *snapshot, const guint8 *excluded)
{
  GString *names = g_string_new (NULL);

  for (guint32 i = 0; i < snapshot->sample_events.len; i++)
    if (tl_snapshot_get_sample_event (snapshot, i)->n_samples > 0
        && (excluded == NULL || !(excluded[i] || tl_snapshot_get_sample_event (snapshot, i)->is_derived)))
      g_string_append_printf (names, "%s%s", names->len > 0 ? ", " : "",
                              tl_snapshot_get_sample_event (snapshot, i)->name);
  return g_string_free (names, FALSE);
}

/* Finds the first event with samples that @wanted means, and says whether it means its siblings too. */
static gboolean
find_event (const TlSnapshot *snapshot, const char *wanted, guint32 *index, gboolean *takes_siblings)
{
  guint64 position = 0;
  gboolean is_position =
      wanted == NULL || g_ascii_string_to_unsigned (wanted, 10, 0, G_MAXUINT32, &position, NULL);

  for (gboolean ignores_modifiers = FALSE; ignores_modifiers <= !is_position; ignores_modifiers++)
    for (*index = 0; *index < snapshot->sample_events.len; (*index)++)
      {
        const TlSampleEvent *event = tl_snapshot_get_sample_event (snapshot, *index);

        if (event->n_samples == 0)
          continue;
        *takes_siblings = is_position ? wanted == NULL : is_called (event->family, wanted, ignores_modifiers);
        if (is_position ? position-- == 0
                        : *takes_siblings || is_called (event->name, wanted, ignores_modifiers))
          return TRUE;
      }
  return FALSE;
}

/* Returns whether each event is chosen, and in @first one that is. */
static guint8 *
choose_events (const TlSnapshot *snapshot, const char *wanted, guint32 *first, GError **error)
{
  gboolean takes_siblings, wants_off_cpu = is_called (wanted, TL_OFF_CPU_EVENT, FALSE);
  guint8 *chosen;

  /* perf record --off-cpu has a name of its own for that event. */
  if (!find_event (snapshot, wanted, first, &takes_siblings)
      && !(wants_off_cpu && find_event (snapshot, "offcpu-time", first, &takes_siblings)))
    {
      g_autofree char *names = dup_event_names (snapshot, NULL);

      if (wants_off_cpu)
        g_set_error_literal (error, TL_ERROR, TL_ERROR_NO_DATA,
                             _ ("the recording has no stacks at its context switches. Record with “perf "
                                "record --switch-events -e sched:sched_switch -g” or “tracelathe-cli run "
                                "--cpu”, as root or with kernel.perf_event_paranoid at 1 or less"));
      else
        g_set_error (error, TL_ERROR, TL_ERROR_NO_DATA,
                     _ ("the event “%s” has no samples. Those that have are: %s"),
                     wanted != NULL ? wanted : "0", names);
      return NULL;
    }
  chosen = g_new0 (guint8, snapshot->sample_events.len);
  for (guint32 i = 0; i < snapshot->sample_events.len; i++)
    {
      const TlSampleEvent *a = tl_snapshot_get_sample_event (snapshot, *first),
                          *b = tl_snapshot_get_sample_event (snapshot, i);

      chosen[i] = i == *first || (a->source != b->source && g_str_equal (a->name, b->name))
                  || (takes_siblings && tl_sample_events_are_siblings (a, b));
    }
  return chosen;
}

static void
remark_on_events (const TlRun *run, const guint8 *chosen, const TlSampleEvent *shown)
{
  g_autofree char *others = dup_event_names (run->snapshot, chosen);
  g_autofree char *n_left_out_text = NULL;
  g_autofree char *n_timeless_text = NULL;
  guint64 n_left_out = 0, n_timeless = 0, n_without_stack = 0;

  for (guint32 i = 0; i < run->snapshot->sample_events.len; i++)
    {
      const TlSampleEvent *event = tl_snapshot_get_sample_event (run->snapshot, i);

      n_timeless += chosen[i] ? event->n_timeless : 0;
      n_without_stack += chosen[i] ? event->n_without_stack : 0;
      n_left_out += !chosen[i] && !event->is_derived ? event->n_samples : 0;
    }

  if (n_without_stack > 0)
    {
      g_autofree char *count = tl_format_count (n_without_stack);

      tl_table_add_remark (run->table,
                           ngettext ("%s wait is left out, because its switch has no stack.",
                                     "%s waits are left out, because their switches have no stacks.",
                                     n_without_stack),
                           count);
    }

  n_left_out_text = tl_format_count (n_left_out);
  n_timeless_text = tl_format_count (n_timeless);
  if (n_left_out > 0 && !tl_query_has (run->query, TL_OPTION_EVENT))
    tl_table_add_remark (run->table, _ ("The event is %s."), tl_sample_event_get_title (shown));
  if (n_left_out > 0)
    tl_table_add_remark (run->table,
                         ngettext ("%s sample of another event is left out: %s.",
                                   "%s samples of other events are left out: %s.", n_left_out),
                         n_left_out_text, others);
  if (n_timeless > 0)
    tl_table_add_remark (
        run->table,
        ngettext ("%s sample sums up waits over the whole run, and counts at the end of the trace.",
                  "%s samples sum up waits over the whole run, and count at the end of the trace.",
                  n_timeless),
        n_timeless_text);
}

static void
remark_on_idle_samples (const TlRun *run, const guint8 *chosen)
{
  const TlSnapshot *snapshot = run->snapshot;
  g_autofree char *text = NULL;
  guint64 count = 0;

  for (guint32 thread = 0; thread < snapshot->threads.len; thread++)
    {
      guint32 track = snapshot->thread_tracks[thread].samples;
      const TlLaneView *lane;
      TlLaneIter iter;

      if (track == TL_NO_TRACK || !run->threads[thread]
          || !tl_snapshot_get_thread (snapshot, thread)->is_idle)
        continue;
      lane = &tl_snapshot_get_track (snapshot, track)->lanes[0];
      for (tl_lane_iter_init (&iter, lane, tl_lane_view_seek (lane, run->when.range.from));
           tl_lane_iter_get (&iter)->start < run->when.range.to; tl_lane_iter_advance (&iter))
        {
          const TlSample *sample = tl_snapshot_get_sample (snapshot, tl_lane_iter_get (&iter)->item);

          count += chosen[tl_snapshot_get_sample_context (snapshot, sample->context)->event]
                   && tl_when_contains (&run->when, sample->time);
        }
    }
  text = tl_format_count (count);
  if (count > 0)
    tl_table_add_remark (
        run->table,
        ngettext ("%s sample of idle time is left out.", "%s samples of idle time are left out.", count),
        text);
}

gboolean
tl_sample_selection_init (TlSampleSelection *self, const TlRun *run, GError **error)
{
  const TlSnapshot *snapshot = run->snapshot;
  gboolean takes_idle = tl_query_has (run->query, TL_OPTION_INCLUDE_IDLE);
  guint32 event;
  g_autofree guint8 *events =
      choose_events (snapshot, tl_query_get (run->query, TL_OPTION_EVENT), &event, error);

  if (events == NULL)
    return FALSE;
  remark_on_events (run, events, tl_snapshot_get_sample_event (snapshot, event));
  if (!takes_idle)
    remark_on_idle_samples (run, events);
  *self = (TlSampleSelection){ run, tl_pages_new (guint8, snapshot->sample_contexts.len) };
  for (guint32 i = 1; i < snapshot->sample_contexts.len; i++)
    {
      const TlSampleContext *context = tl_snapshot_get_sample_context (snapshot, i);

      self->contexts[i] = events[context->event] && run->threads[context->thread]
                          && (takes_idle || !tl_snapshot_get_thread (snapshot, context->thread)->is_idle);
    }
  tl_table_replace_unit (run->table, TL_UNIT_DURATION,
                         tl_sample_event_get_unit (tl_snapshot_get_sample_event (snapshot, event)));
  return TRUE;
}

void
tl_sample_selection_clear (TlSampleSelection *self)
{
  tl_pages_free (self->contexts);
}

static void
add_remarks (const TlRun *run, TlSampleKeys keys, const TlVector *sums, guint64 n_cut)
{
  const TlSnapshot *snapshot = run->snapshot;
  guint64 n_samples = 0, n_nameless = 0, n_lost = 0;
  g_autofree char *n_lost_text = NULL;

  for (guint32 i = 0; i < snapshot->sources.len; i++)
    n_lost += tl_snapshot_get_source (snapshot, i)->n_lost_samples;
  n_lost_text = tl_format_count (n_lost);

  for (guint32 i = 0; keys & TL_SAMPLES_BY_STACK && i < sums->len; i++)
    {
      const TlSampleSum *sum = tl_vector_at (sums, i);

      n_samples += sum->count;
      if (tl_address_get_symbol (
              tl_snapshot_get_address (snapshot, tl_snapshot_get_stack_node (snapshot, sum->stack)->address))
          == NULL)
        n_nameless += sum->count;
    }
  /* A share that would read 0.0% is not worth a remark. */
  if (n_nameless > n_samples / 2000)
    tl_table_add_remark (run->table, _ ("%.1f%% of the samples are in code without symbols."),
                         100.0 * (double) n_nameless / (double) n_samples);
  if (n_cut > n_samples / 2000 && n_samples > 0)
    tl_table_add_remark (run->table, _ ("%.1f%% of the stacks are cut short."),
                         100.0 * (double) n_cut / (double) n_samples);
  if (n_lost > 0)
    tl_table_add_remark (run->table,
                         ngettext ("The recorder lost %s sample.", "The recorder lost %s samples.", n_lost),
                         n_lost_text);
}

TlVector
tl_sample_selection_sum (const TlSampleSelection *self, TlSampleKeys keys)
{
  const TlSnapshot *snapshot = self->run->snapshot;
  TlVector sums = TL_VECTOR_INIT (TlSampleSum);
  g_auto (TlIdMap) by_key = { 0 };
  g_auto (TlPool) places;
  /* Stacks alone are the usual key, and need no hashing. */
  guint32 n_indexed = keys == TL_SAMPLES_BY_STACK ? snapshot->stack_nodes.len : 0;
  tl_autopages TlSampleSum **by_stack = tl_pages_new (TlSampleSum *, n_indexed);
  guint64 n_cut = 0;

  tl_pool_init (&places);
  for (guint32 i = 0; i < snapshot->samples.len && !tl_run_should_stop (self->run, i); i++)
    {
      const TlSample *sample = tl_snapshot_get_sample (snapshot, i);
      gboolean is_new;
      guint32 stack;
      TlSampleSum *sum;
      guint64 key;

      if (!tl_sample_selection_takes (self, sample))
        continue;
      stack = tl_sample_get_stack (sample, snapshot);
      key =
          keys & TL_SAMPLES_BY_PC
              ? tl_pool_add (&places, (guint64[]){ sample->pc, tl_sample_get_address (sample, snapshot) }, 16)
          : keys & TL_SAMPLES_BY_STACK ? stack
                                       : 0;
      key |= keys & TL_SAMPLES_BY_CONTEXT ? (guint64) sample->context << 32 : 0;
      if (key >= n_indexed)
        sum = tl_vector_find_or_add (&sums, &by_key, key, &is_new);
      else if ((is_new = by_stack[key] == NULL))
        sum = by_stack[key] = tl_vector_append (&sums);
      else
        sum = by_stack[key];
      if (is_new)
        *sum = (TlSampleSum){ .stack = stack, .first = i };
      sum->count += tl_sample_event_count (
          tl_snapshot_get_sample_event (snapshot,
                                        tl_snapshot_get_sample_context (snapshot, sample->context)->event),
          sample->weight);
      sum->weight += sample->weight;
      n_cut += sample->is_cut;
    }
  add_remarks (self->run, keys, &sums, n_cut);
  return sums;
}

gboolean
tl_query_get_function_flags (const TlQuery *query, gboolean has_inlines_by_default, TlFunctionFlags *flags,
                             GError **error)
{
  const char *const answers[] = { has_inlines_by_default ? "yes" : "no",
                                  has_inlines_by_default ? "no" : "yes", NULL };
  guint answer;

  if (!tl_query_get_choice (query, TL_OPTION_INLINES, answers, &answer, error))
    return FALSE;
  *flags = TL_FUNCTIONS_BY_MODULE | (g_str_equal (answers[answer], "no") ? TL_FUNCTIONS_NO_INLINES : 0);
  return TRUE;
}

static gboolean
has_function (const TlSnapshot *snapshot, const char *name)
{
  for (guint32 i = 0; name != NULL && i < snapshot->addresses.len; i++)
    {
      const TlSymbol *symbol = tl_address_get_symbol (tl_snapshot_get_address (snapshot, i));

      for (guint depth = 0; symbol != NULL && depth < symbol->n_frames; depth++)
        if (g_strcmp0 (symbol->frames[depth].function, name) == 0)
          return TRUE;
    }
  return FALSE;
}

TlFunctionMatcher
tl_function_matcher_make (TlFunctions *functions)
{
  const TlRun *run = functions->run;
  const char *name = tl_query_get (run->query, TL_OPTION_FUNCTION);

  return (TlFunctionMatcher){ functions, tl_pattern_new (name),
                              tl_pattern_new (tl_query_get (run->query, TL_OPTION_MODULE)),
                              has_function (run->snapshot, name) ? name : NULL };
}

void
tl_function_matcher_clear (TlFunctionMatcher *self)
{
  g_clear_pointer (&self->function, g_pattern_spec_free);
  g_clear_pointer (&self->module, g_pattern_spec_free);
  tl_id_map_clear (&self->verdicts);
}

gboolean
tl_function_matcher_takes (TlFunctionMatcher *self, guint32 id)
{
  const TlFunction *function;
  guint32 verdict;

  if (self->function == NULL && self->module == NULL)
    return TRUE;
  if ((verdict = tl_id_map_lookup (&self->verdicts, id)) == 0)
    {
      function = tl_functions_get (self->functions, id);
      verdict = 1
                + ((self->exact != NULL ? g_str_equal (self->exact, function->name)
                                        : tl_pattern_match (self->function, function->name))
                   && tl_pattern_match (self->module, function->module));
      tl_id_map_insert (&self->verdicts, id, verdict);
    }
  return verdict > 1;
}
