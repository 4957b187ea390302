#include "ui/timeline/tl-search-bar.h"

#include <glib/gi18n.h>

#include "base/text/tl-units.h"
#include "document/tl-job-slot.h"
#include "document/tl-jobs.h"
#include "model/tl-samples.h"

struct _TlSearchBar
{
  AdwBin parent_instance;

  TlSelection *selection;
  TlTimeline *timeline;
  char *exact_name; /* while the entry holds this, it is not a pattern */
  char *searched;
  gboolean is_function; /* `searched` is the selected function, which is marked while the bar is closed */
  TlMatches *matches;
  guint serial; /* of the snapshot that was searched */
  TlJobSlot job;
  int pending_step; /* asked for while something ran */

  GtkSearchBar *bar;
  GtkEditable *entry;
  GtkLabel *count;
};

G_DEFINE_FINAL_TYPE (TlSearchBar, tl_search_bar, ADW_TYPE_BIN)

static void update (TlSearchBar *self);

static void
show_count (TlSearchBar *self, guint64 rank)
{
  guint64 count = self->matches != NULL ? tl_matches_get_count (self->matches) : 0;
  g_autofree char *total = tl_format_count (count);
  g_autofree char *position = tl_format_count (rank);
  g_autofree char *text = self->matches == NULL ? g_strdup ("")
                          : count == 0          ? g_strdup (_ ("No matches"))
                          : rank == 0 ? g_strdup_printf (ngettext ("%s match", "%s matches", count), total)
                                      /* Translators: which match is selected, and how many there are. */
                                      : g_strdup_printf (_ ("%s of %s"), position, total);

  gtk_label_set_text (self->count, text);
}

static void
take_matches (TlSearchBar *self, TlMatches *matches)
{
  g_clear_pointer (&self->matches, tl_matches_unref);
  self->matches = matches;
  tl_timeline_set_matches (self->timeline,
                           matches != NULL && !tl_matches_are_a_frame (matches) ? matches : NULL,
                           self->is_function);
  show_count (self, 0);
}

static void
on_searched (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (TlSearchBar) self = data;
  TlMatches *matches = tl_matches_new_finish (result, NULL);

  tl_job_slot_end (&self->job);
  if (matches != NULL)
    take_matches (self, matches);
  update (self);
}

static void
on_stepped (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (TlSearchBar) self = data;
  TlMatch match;

  tl_job_slot_end (&self->job);
  if (tl_matches_step_finish (result, &match, NULL))
    {
      tl_selection_go_to (
          self->selection, match.subject,
          tl_subject_is_frame (match.subject, tl_selection_get_snapshot (self->selection), NULL)
              ? TL_REVEAL_FIT
              : TL_REVEAL_ENLARGE);
      show_count (self, match.rank);
    }
  update (self);
}

static void
start_step (TlSearchBar *self, gboolean backwards)
{
  const TlScene *scene = tl_timeline_get_scene (self->timeline);
  TlSubject from = tl_selection_get_subject (self->selection);
  TlRange span = { backwards ? scene->view.to : scene->view.from };

  tl_subject_get_span (from, scene->snapshot, &span);
  tl_matches_step_async (self->matches, from, span.from, backwards, tl_job_slot_begin (&self->job),
                         on_stepped, g_object_ref (self));
}

/* Starts whatever is due, if nothing runs. A trace that grows is searched again once it has loaded. */
static void
update (TlSearchBar *self)
{
  TlSnapshot *snapshot = tl_selection_get_snapshot (self->selection);
  gboolean is_loading = tl_document_is_loading (tl_selection_get_document (self->selection));
  int direction = CLAMP (self->pending_step, -1, 1);

  if (tl_job_slot_is_busy (&self->job) || self->searched == NULL
      || !gtk_widget_get_mapped (GTK_WIDGET (self)))
    return;

  if (self->serial == 0 || (self->serial != snapshot->serial && !is_loading))
    {
      self->serial = snapshot->serial;
      tl_matches_new_async (snapshot, self->searched,
                            self->is_function                                   ? TL_SEARCH_FUNCTION
                            : g_strcmp0 (self->searched, self->exact_name) == 0 ? TL_SEARCH_EXACT
                                                                                : TL_SEARCH_PART,
                            tl_job_slot_begin (&self->job), on_searched, g_object_ref (self));
    }
  else if (direction != 0 && self->matches != NULL && !self->is_function)
    {
      self->pending_step -= direction;
      start_step (self, direction < 0);
    }
}

static void
search_for (TlSearchBar *self, const char *text)
{
  tl_job_slot_cancel (&self->job);
  g_free (self->searched);
  self->searched = *text != '\0' ? g_strdup (text) : NULL;
  self->serial = 0;
  self->pending_step = 0;
  if (self->searched == NULL)
    take_matches (self, NULL);
  update (self);
}

static void
on_text_changed (TlSearchBar *self)
{
  const char *text = gtk_editable_get_text (self->entry);

  if (self->is_function ? *text == '\0' : g_strcmp0 (text, self->searched) == 0)
    return;
  g_clear_pointer (&self->exact_name, g_free);
  self->is_function = FALSE;
  search_for (self, text);
}

static void
step (TlSearchBar *self, int direction)
{
  /* The entry announces its text only after a pause. */
  on_text_changed (self);
  self->pending_step = CLAMP (self->pending_step + direction, -3, 3);
  update (self);
}

static void
on_next (TlSearchBar *self)
{
  step (self, 1);
}

static void
on_previous (TlSearchBar *self)
{
  step (self, -1);
}

static gboolean
on_key (TlSearchBar *self, guint key, guint code, GdkModifierType modifiers)
{
  if (key != GDK_KEY_Return && key != GDK_KEY_KP_Enter && key != GDK_KEY_ISO_Enter)
    return FALSE;
  step (self, modifiers & GDK_SHIFT_MASK ? -1 : 1);
  return TRUE;
}

static void
on_mode_changed (TlSearchBar *self)
{
  if (gtk_search_bar_get_search_mode (self->bar))
    return;
  search_for (self, "");
  gtk_widget_grab_focus (GTK_WIDGET (self->timeline));
}

static void
on_instances_requested (TlSearchBar *self, const char *name)
{
  gtk_search_bar_set_search_mode (self->bar, name != NULL);
  if (name == NULL)
    return;

  gtk_editable_set_text (self->entry, name);
  g_free (self->exact_name);
  self->exact_name = g_strdup (gtk_editable_get_text (self->entry));
  self->is_function = FALSE;
  search_for (self, self->exact_name);
  gtk_widget_grab_focus (GTK_WIDGET (self->timeline));
}

static void
on_subject_changed (TlSearchBar *self)
{
  const TlSnapshot *snapshot = tl_selection_get_snapshot (self->selection);
  TlSubject subject = tl_selection_get_subject (self->selection);
  const TlSourceFrame *frame = subject.kind == TL_SUBJECT_ADDRESS && tl_snapshot_has_samples (snapshot)
                                   ? tl_subject_get_frame (subject, snapshot)
                                   : NULL;

  if (gtk_search_bar_get_search_mode (self->bar))
    return;

  self->is_function = frame != NULL && frame->function != NULL;
  search_for (self, self->is_function ? frame->function : "");
}

void
tl_search_bar_show (TlSearchBar *self, const char *text, TlSearchMode mode)
{
  on_instances_requested (self, text);
  if (mode != TL_SEARCH_EXACT)
    {
      g_clear_pointer (&self->exact_name, g_free);
      search_for (self, text);
    }
  step (self, 1);
}

void
tl_search_bar_open (TlSearchBar *self)
{
  gtk_search_bar_set_search_mode (self->bar, TRUE);
  gtk_widget_grab_focus (GTK_WIDGET (self->entry));
  gtk_editable_select_region (self->entry, 0, -1);
}

static void
on_unmapped (TlSearchBar *self)
{
  tl_job_slot_cancel (&self->job);
}

static void
tl_search_bar_finalize (GObject *object)
{
  TlSearchBar *self = TL_SEARCH_BAR (object);

  g_object_unref (self->selection);
  g_object_unref (self->timeline);
  g_free (self->exact_name);
  g_free (self->searched);
  g_clear_pointer (&self->matches, tl_matches_unref);
  G_OBJECT_CLASS (tl_search_bar_parent_class)->finalize (object);
}

static void
tl_search_bar_class_init (TlSearchBarClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (class);

  G_OBJECT_CLASS (class)->finalize = tl_search_bar_finalize;
  gtk_widget_class_set_template_from_resource (widget_class,
                                               "/io/github/tracelathe/Tracelathe/tl-search-bar.ui");
  gtk_widget_class_bind_template_child (widget_class, TlSearchBar, bar);
  gtk_widget_class_bind_template_child (widget_class, TlSearchBar, entry);
  gtk_widget_class_bind_template_child (widget_class, TlSearchBar, count);
  gtk_widget_class_bind_template_callback (widget_class, on_text_changed);
  gtk_widget_class_bind_template_callback (widget_class, on_next);
  gtk_widget_class_bind_template_callback (widget_class, on_previous);
  gtk_widget_class_bind_template_callback (widget_class, on_key);
  gtk_widget_class_bind_template_callback (widget_class, on_mode_changed);
}

static void
tl_search_bar_init (TlSearchBar *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  gtk_search_bar_connect_entry (self->bar, self->entry);
  g_signal_connect (self, "unmap", G_CALLBACK (on_unmapped), NULL);
}

GtkWidget *
tl_search_bar_new (TlSelection *selection, TlTimeline *timeline)
{
  TlSearchBar *self = g_object_new (TL_TYPE_SEARCH_BAR, NULL);

  self->selection = g_object_ref (selection);
  self->timeline = g_object_ref (timeline);
  g_signal_connect_object (timeline, "instances-requested", G_CALLBACK (on_instances_requested), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (tl_selection_get_document (selection), "changed", G_CALLBACK (update), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (selection, "subject-changed", G_CALLBACK (on_subject_changed), self,
                           G_CONNECT_SWAPPED);
  return GTK_WIDGET (self);
}
