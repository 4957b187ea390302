/* Restores the view as the user left it, once the trace has loaded, and saves it again. */

#include <glib/gi18n.h>

#include "ui/app/tl-trace-view-private.h"
#include "ui/widgets/tl-widgets.h"

/* Notes are saved soon after they are typed, so that a crash cannot lose them. */
#define SAVE_DELAY_SECONDS 2
#define PANELS "Panels"
#define RANGE "Range"
#define SELECTED "Selected Slice"

static void
write_marks_and_graphs (TlSelection *selection, GKeyFile *keys)
{
  const GArray *marks = tl_user_marks_get_list (tl_selection_get_user_marks (selection));
  const GArray *graphs = tl_graphs_get_list (tl_selection_get_graphs (selection));

  for (guint i = 0; i < marks->len; i++)
    {
      g_autofree char *group = tl_session_dup_group ("Mark", i);

      tl_session_write_range (keys, group, g_array_index (marks, TlUserMark, i).span);
      g_key_file_set_string (keys, group, "note", g_array_index (marks, TlUserMark, i).note);
    }

  for (guint i = 0; i < graphs->len; i++)
    {
      const TlGraph *graph = &g_array_index (graphs, TlGraph, i);
      g_autofree char *group = tl_session_dup_group ("Graph", i);

      g_key_file_set_string (keys, group, graph->kind == TL_REFERS_TO_TIMER ? "timer" : "counter",
                             graph->name);
      g_key_file_set_integer (keys, group, "track", (int) graph->slot);
    }
}

static void
read_marks (TlSelection *selection, const TlSession *session)
{
  g_autoptr (GArray) marks = tl_session_list_marks (session, tl_selection_get_snapshot (selection));

  for (guint i = 0; i < marks->len; i++)
    tl_user_marks_add (tl_selection_get_user_marks (selection), g_array_index (marks, TlExportedMark, i).span,
                       g_array_index (marks, TlExportedMark, i).note);
}

static void
read_graphs (TlSelection *selection, GKeyFile *keys)
{
  for (guint i = 0;; i++)
    {
      g_autofree char *group = tl_session_dup_group ("Graph", i);
      g_autofree char *timer = g_key_file_get_string (keys, group, "timer", NULL);
      g_autofree char *counter = g_key_file_get_string (keys, group, "counter", NULL);

      if (timer == NULL && counter == NULL)
        return;
      tl_graphs_add (tl_selection_get_graphs (selection),
                     timer != NULL ? TL_REFERS_TO_TIMER : TL_REFERS_TO_COUNTER,
                     timer != NULL ? timer : counter,
                     MAX (g_key_file_get_integer (keys, group, "track", NULL), timer == NULL));
    }
}

static void
write_selection (TlSelection *selection, GKeyFile *keys)
{
  const TlQuery *options = tl_selection_get_options (selection);
  TlSubject subject = tl_selection_get_subject (selection);
  TlRange span;

  if (!tl_range_is_all (tl_selection_get_range (selection)))
    tl_session_write_range (keys, RANGE, tl_selection_get_range (selection));
  for (TlOption option = 0; option < TL_N_OPTIONS; option++)
    if (TL_OPTION_BIT (option) & TL_FILTER_OPTIONS && tl_query_has (options, option))
      g_key_file_set_string (keys, PANELS, tl_option_specs[option].name, tl_query_get (options, option));
  if (options->threads != NULL)
    g_key_file_set_integer_list (keys, PANELS, "threads", (int *) (gpointer) options->threads->data,
                                 options->threads->len);

  if (subject.kind == TL_SUBJECT_SLICE
      && tl_subject_get_span (subject, tl_selection_get_snapshot (selection), &span))
    {
      tl_session_write_range (keys, SELECTED, span);
      g_key_file_set_uint64 (keys, SELECTED, "track", subject.track);
      g_key_file_set_uint64 (keys, SELECTED, "level", subject.lane);
    }
}

static TlSubject
read_slice (GKeyFile *keys, const TlSnapshot *snapshot)
{
  guint64 track = g_key_file_get_uint64 (keys, SELECTED, "track", NULL),
          lane = g_key_file_get_uint64 (keys, SELECTED, "level", NULL);
  const TlLaneView *view;
  TlRange span;
  guint32 ordinal;

  if (!tl_session_read_range (keys, SELECTED, snapshot, &span) || track >= snapshot->tracks->len
      || lane >= tl_snapshot_get_track (snapshot, track)->n_lanes)
    return TL_NO_SUBJECT;

  view = &tl_snapshot_get_track (snapshot, track)->lanes[lane];
  ordinal = tl_lane_view_seek (view, span.to);
  return tl_lane_view_get (view, ordinal).start == span.from
             ? (TlSubject){ TL_SUBJECT_SLICE, ordinal, track, lane }
             : TL_NO_SUBJECT;
}

static void
read_selection (TlSelection *selection, GKeyFile *keys)
{
  const TlSnapshot *snapshot = tl_selection_get_snapshot (selection);
  g_autoptr (GArray) threads = g_array_new (FALSE, FALSE, sizeof (guint32));
  gsize n_threads = 0;
  g_autofree int *rows = g_key_file_get_integer_list (keys, PANELS, "threads", &n_threads, NULL);
  TlRange range;

  if (tl_session_read_range (keys, RANGE, snapshot, &range))
    tl_selection_set_range (selection, range);
  for (TlOption option = 0; option < TL_N_OPTIONS; option++)
    {
      g_autofree char *value = TL_OPTION_BIT (option) & TL_FILTER_OPTIONS
                                   ? g_key_file_get_string (keys, PANELS, tl_option_specs[option].name, NULL)
                                   : NULL;

      if (value != NULL)
        tl_selection_set_option (selection, option, value);
    }
  for (gsize i = 0; i < n_threads; i++)
    if ((guint32) rows[i] < snapshot->threads.len)
      g_array_append_val (threads, rows[i]);
  if (threads->len > 0)
    tl_selection_set_threads (selection, threads);
  if (tl_selection_get_subject (selection).kind == TL_SUBJECT_NONE)
    tl_selection_set_subject (selection, read_slice (keys, snapshot));
}

static GKeyFile *
write_keys (TlTraceView *self)
{
  GKeyFile *keys = g_key_file_new ();

  if (tl_panels_get_shown (self->panels) != NULL)
    g_key_file_set_string (keys, PANELS, "shown", tl_panels_get_shown (self->panels));
  write_selection (self->selection, keys);
  write_marks_and_graphs (self->selection, keys);
  tl_session_write_paths (keys, tl_selection_get_document (self->selection));
  tl_timeline_save (tl_timeline_area_get_timeline (self->area), keys);
  return keys;
}

/* A trace that was only glanced at leaves no file. */
static gboolean
save (gpointer data)
{
  TlTraceView *self = data;
  g_autoptr (GKeyFile) keys = self->saved != NULL ? write_keys (self) : NULL;
  g_autofree char *text = keys != NULL ? g_key_file_to_data (keys, NULL, NULL) : NULL;
  g_autofree char *notice = NULL;
  g_autoptr (GError) error = NULL;

  self->save_source = 0;
  if (g_strcmp0 (text, self->saved) == 0)
    return G_SOURCE_REMOVE;

  g_free (self->saved);
  self->saved = g_steal_pointer (&text);
  if (!tl_session_save (self->session, keys, &error))
    {
      notice = g_strdup_printf (_ ("Cannot save the view and the marks: %s"), error->message);
      tl_widget_notify (self, notice, NULL, NULL);
    }

  return G_SOURCE_REMOVE;
}

static void
save_soon (TlTraceView *self)
{
  if (self->save_source == 0 && self->saved != NULL)
    self->save_source = g_timeout_add_seconds (SAVE_DELAY_SECONDS, save, self);
}

/* Tracks are found by their names, so this waits until the timeline has them all. */
static void
restore (TlTraceView *self)
{
  TlTimeline *timeline = tl_timeline_area_get_timeline (self->area);
  GKeyFile *keys = self->session->keys;
  g_autofree char *panel = g_key_file_get_string (keys, PANELS, "shown", NULL);
  gboolean is_on_first_panel = g_strcmp0 (tl_panels_get_shown (self->panels),
                                          self->first_panel != NULL ? self->first_panel : "summary")
                               == 0;
  gboolean has_new_marks = tl_user_marks_get_list (tl_selection_get_user_marks (self->selection))->len > 0;
  g_autoptr (GKeyFile) restored = NULL;

  if (!tl_timeline_is_current (timeline))
    return;

  g_signal_handlers_disconnect_by_func (timeline, restore, self);
  tl_session_read_paths (keys, tl_selection_get_document (self->selection));
  read_marks (self->selection, self->session);
  read_graphs (self->selection, keys);
  read_selection (self->selection, keys);
  tl_timeline_restore (timeline, keys);
  if (panel != NULL && is_on_first_panel)
    tl_panels_show (self->panels, panel);
  if (self->session->problem != NULL)
    tl_widget_notify (self, self->session->problem->message, NULL, NULL);

  restored = write_keys (self);
  self->saved = has_new_marks ? g_strdup ("") : g_key_file_to_data (restored, NULL, NULL);
}

static void
on_session_read (GObject *file, GAsyncResult *result, gpointer data)
{
  g_autoptr (TlTraceView) self = data;

  /* A trace from a pipe, or one that has gone, has no session. */
  if ((self->session = tl_session_load_finish (result, NULL)) == NULL)
    return;

  g_signal_connect_object (tl_timeline_area_get_timeline (self->area), "view-changed", G_CALLBACK (restore),
                           self, G_CONNECT_SWAPPED);
  restore (self);
}

/* A file that still grows has no lasting name yet. */
static void
on_document_changed (TlTraceView *self)
{
  TlDocument *document = tl_selection_get_document (self->selection);

  if (tl_document_is_loading (document) || self->reading_session != NULL)
    return;

  self->reading_session = g_cancellable_new ();
  tl_session_load_async (tl_document_get_file (document), self->reading_session, on_session_read,
                         g_object_ref (self));
}

void
tl_trace_view_start_session (TlTraceView *self)
{
  TlUserMarks *marks = tl_selection_get_user_marks (self->selection);

  g_signal_connect_object (tl_selection_get_document (self->selection), "changed",
                           G_CALLBACK (on_document_changed), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (marks, "changed", G_CALLBACK (save_soon), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (marks, "edited", G_CALLBACK (save_soon), self, G_CONNECT_SWAPPED);
  on_document_changed (self);
}

void
tl_trace_view_end_session (TlTraceView *self)
{
  g_signal_handlers_disconnect_by_data (tl_selection_get_document (self->selection), self);
  g_signal_handlers_disconnect_by_data (tl_timeline_area_get_timeline (self->area), self);
  g_cancellable_cancel (self->reading_session);
  g_clear_handle_id (&self->save_source, g_source_remove);
  save (self);
  g_clear_pointer (&self->saved, g_free);
}
