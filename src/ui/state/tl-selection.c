#include "ui/state/tl-selection.h"

#include "base/text/tl-units.h"
#include "model/tl-waits.h"

#include <glib/gi18n.h>

struct _TlSelection
{
  GObject parent_instance;

  TlDocument *document;
  TlGraphs *graphs;
  TlUserMarks *user_marks;
  TlSubject subject;
  TlTable *row;
  TlRange row_span; /* while a row or a mark is revealed */
  GArray *links;
  TlRange range;
  TlQuery *options;
  const TlLifetimeRule *rule;
  TlMarkers markers;
  gboolean has_placed_markers;
};

G_DEFINE_FINAL_TYPE (TlSelection, tl_selection, G_TYPE_OBJECT)

enum
{
  SUBJECT_CHANGED,
  RANGE_CHANGED,
  OPTIONS_CHANGED,
  REVEAL,
  N_SIGNALS
};

static guint signals[N_SIGNALS];

TlDocument *
tl_selection_get_document (TlSelection *self)
{
  return self->document;
}

TlSnapshot *
tl_selection_get_snapshot (TlSelection *self)
{
  return tl_document_get_snapshot (self->document);
}

TlGraphs *
tl_selection_get_graphs (TlSelection *self)
{
  return self->graphs;
}

TlUserMarks *
tl_selection_get_user_marks (TlSelection *self)
{
  return self->user_marks;
}

TlSubject
tl_selection_get_subject (TlSelection *self)
{
  return self->subject;
}

/* Takes @row, which may be NULL. */
static void
select_subject (TlSelection *self, TlSubject subject, TlTable *row)
{
  g_autoptr (TlTable) previous = self->row;

  self->row = row;
  if (tl_subject_equal (self->subject, subject) && self->subject.is_longest == subject.is_longest
      && row == previous)
    return;
  self->subject = subject;
  g_clear_pointer (&self->links, g_array_unref);
  g_signal_emit (self, signals[SUBJECT_CHANGED], 0);
}

void
tl_selection_set_subject (TlSelection *self, TlSubject subject)
{
  select_subject (self, subject, NULL);
}

void
tl_selection_set_row (TlSelection *self, TlTable *table, guint32 index)
{
  select_subject (self, tl_table_get_subject (table, index), tl_table_pick (table, &index, 1));
}

const TlTable *
tl_selection_get_row (TlSelection *self)
{
  return self->row;
}

const GArray *
tl_selection_get_links (TlSelection *self)
{
  if (self->links == NULL)
    self->links = tl_subject_list_all_links (self->subject, tl_selection_get_snapshot (self));
  return self->links;
}

void
tl_selection_go_to (TlSelection *self, TlSubject subject, TlReveal how)
{
  if (subject.kind == TL_SUBJECT_NONE)
    return;
  tl_selection_set_subject (self, subject);
  g_signal_emit (self, signals[REVEAL], 0, how);
}

void
tl_selection_go_to_row (TlSelection *self, TlTable *table, guint32 index)
{
  TlRange span = tl_table_get_span (table, index);

  if (tl_table_get_subject (table, index).kind == TL_SUBJECT_NONE && span.to <= span.from)
    return;
  tl_selection_set_row (self, table, index);
  if (span.to > span.from)
    self->row_span = span;
  g_signal_emit (self, signals[REVEAL], 0, TL_REVEAL_FIT);
  self->row_span = TL_RANGE_ALL;
}

TlRange
tl_selection_get_span (TlSelection *self)
{
  TlRange span = tl_selection_get_range (self);

  if (!tl_range_is_all (self->row_span))
    return self->row_span;
  tl_subject_get_span (self->subject, tl_selection_get_snapshot (self), &span);
  return span;
}

char *
tl_selection_dup_file_name (TlSelection *self, const char *part)
{
  g_autofree char *name = tl_document_dup_name (self->document);
  const char *suffix = strrchr (name, '.');

  return g_strdup_printf ("%.*s-%s", (int) (suffix != NULL ? (gsize) (suffix - name) : strlen (name)), name,
                          part);
}

char *
tl_selection_describe_range (TlSelection *self, TlRange range)
{
  g_autofree char *length = tl_format_duration (range.to - range.from);
  g_autofree char *start = tl_format_time (range.from - tl_selection_get_snapshot (self)->origin,
                                           (range.to - range.from) / 100 + 1);

  /* Translators: the length of a range, and when it starts. */
  return g_strdup_printf (_ ("%s from %s"), length, start);
}

TlRange
tl_selection_get_range (TlSelection *self)
{
  return self->range;
}

void
tl_selection_set_range (TlSelection *self, TlRange range)
{
  const TlSnapshot *snapshot = tl_selection_get_snapshot (self);

  if (!tl_range_is_all (range))
    range = (TlRange){ MAX (range.from, snapshot->first), MIN (range.to, snapshot->last + 1) };
  if (range.from >= range.to)
    range = TL_RANGE_ALL;
  if (range.from == self->range.from && range.to == self->range.to)
    return;
  self->range = range;
  g_signal_emit (self, signals[RANGE_CHANGED], 0);
}

void
tl_selection_go_to_span (TlSelection *self, TlRange span)
{
  tl_selection_set_subject (self, TL_NO_SUBJECT);
  if (span.to > span.from)
    tl_selection_set_range (self, span);

  self->row_span = span;
  g_signal_emit (self, signals[REVEAL], 0, TL_REVEAL_FIT);
  self->row_span = TL_RANGE_ALL;
}

void
tl_selection_ask_for_callers (TlSelection *self, TlReferenceKind kind, const char *name)
{
  g_signal_emit_by_name (self, "callers-wanted", kind, name);
}

const char *
tl_filter_get_title (TlOption option)
{
  static const char *const titles[TL_N_OPTIONS] = { [TL_OPTION_DURING] = N_ ("Timer"),
                                                    [TL_OPTION_METADATA] = N_ ("Metadata"),
                                                    [TL_OPTION_STACK] = N_ ("Callstack"),
                                                    [TL_OPTION_PATH] = N_ ("File") };

  g_assert (TL_OPTION_BIT (option) & TL_FILTER_OPTIONS);
  return _ (titles[option]);
}

const TlQuery *
tl_selection_get_options (TlSelection *self)
{
  return self->options;
}

void
tl_selection_set_option (TlSelection *self, TlOption option, const char *value)
{
  tl_query_set (self->options, option, value);
  g_signal_emit (self, signals[OPTIONS_CHANGED], 0);
}

void
tl_selection_set_threads (TlSelection *self, GArray *threads)
{
  g_clear_pointer (&self->options->threads, g_array_unref);
  self->options->threads = threads != NULL ? g_array_ref (threads) : NULL;
  g_signal_emit (self, signals[OPTIONS_CHANGED], 0);
}

void
tl_selection_set_base (TlSelection *self, TlSnapshot *base)
{
  tl_snapshot_ref (base);
  g_clear_pointer (&self->options->base, tl_snapshot_unref);
  self->options->base = base;
  g_signal_emit (self, signals[OPTIONS_CHANGED], 0);
}

void
tl_selection_set_base_range (TlSelection *self, TlRange range)
{
  TlTime origin = tl_selection_get_snapshot (self)->origin;

  tl_query_set (self->options, TL_OPTION_BASE_FROM, NULL);
  tl_query_set (self->options, TL_OPTION_BASE_TO, NULL);
  tl_query_add_value (self->options, TL_OPTION_BASE_FROM,
                      &(TlOptionValue){ .time.offset = range.from - origin });
  tl_query_add_value (self->options, TL_OPTION_BASE_TO, &(TlOptionValue){ .time.offset = range.to - origin });
  g_signal_emit (self, signals[OPTIONS_CHANGED], 0);
}

const TlLifetimeRule *
tl_selection_get_rule (TlSelection *self)
{
  return self->rule;
}

const TlMarkers *
tl_selection_get_markers (TlSelection *self)
{
  return &self->markers;
}

static void
publish_rule (TlSelection *self)
{
  tl_query_set (self->options, TL_OPTION_AT, NULL);
  for (guint i = 0; i < self->markers.count; i++)
    tl_query_add_value (
        self->options, TL_OPTION_AT,
        &(TlOptionValue){ .time.offset = self->markers.times[i] - tl_selection_get_snapshot (self)->origin });
  tl_selection_set_option (self, TL_OPTION_RULE, self->rule->name);
}

/* A and B start around the middle of the trace, and the others at its end. */
void
tl_selection_set_rule (TlSelection *self, const TlLifetimeRule *rule)
{
  const TlSnapshot *snapshot = tl_selection_get_snapshot (self);
  TlTime first = MAX (snapshot->first, snapshot->origin);
  gint64 third = MAX (snapshot->last - first, 0) / 3;

  if (!self->has_placed_markers)
    self->markers =
        (TlMarkers){ 0, { first + third, first + 2 * third, first + 3 * third, first + 3 * third } };
  self->rule = rule;
  self->markers.count = rule != tl_lifetime_rules ? rule->n_markers : 0;
  publish_rule (self);
}

void
tl_selection_set_marker (TlSelection *self, guint marker, TlTime time)
{
  const TlSnapshot *snapshot = tl_selection_get_snapshot (self);
  TlTime *times = self->markers.times;

  time = MAX (MIN (time, snapshot->last), snapshot->origin);
  for (guint i = 0; i < TL_N_MARKERS; i++)
    times[i] = i < marker ? MIN (times[i], time) : i > marker ? MAX (times[i], time) : time;
  self->has_placed_markers = TRUE;
  publish_rule (self);
}

static void
tl_selection_finalize (GObject *object)
{
  g_clear_pointer (&TL_SELECTION (object)->links, g_array_unref);
  tl_query_free (TL_SELECTION (object)->options);
  g_object_unref (TL_SELECTION (object)->document);
  g_object_unref (TL_SELECTION (object)->graphs);
  g_object_unref (TL_SELECTION (object)->user_marks);
  g_clear_pointer (&TL_SELECTION (object)->row, tl_table_unref);
  G_OBJECT_CLASS (tl_selection_parent_class)->finalize (object);
}

static void
tl_selection_class_init (TlSelectionClass *class)
{
  static const char *const names[] = { "subject-changed", "range-changed", "options-changed", "reveal" };

  G_OBJECT_CLASS (class)->finalize = tl_selection_finalize;
  for (guint i = 0; i < N_SIGNALS; i++)
    signals[i] = g_signal_new (names[i], TL_TYPE_SELECTION, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                               G_TYPE_NONE, i == REVEAL, G_TYPE_UINT);
  g_signal_new ("callers-wanted", TL_TYPE_SELECTION, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 2,
                G_TYPE_UINT, G_TYPE_STRING);
}

static void
tl_selection_init (TlSelection *self)
{
  self->range = self->row_span = TL_RANGE_ALL;
  self->user_marks = tl_user_marks_new ();
  self->options = tl_query_new ();
  self->rule = tl_lifetime_rules;
}

TlSelection *
tl_selection_new (TlDocument *document)
{
  TlSelection *self = g_object_new (TL_TYPE_SELECTION, NULL);

  self->document = g_object_ref (document);
  self->graphs = tl_graphs_new (document);
  /* From the start, so that the Summary and the Profile tab list the same functions. */
  tl_query_set (self->options, TL_OPTION_INLINES, "yes");
  return self;
}
