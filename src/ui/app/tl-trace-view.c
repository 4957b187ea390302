/* The view's two parts, and how they share the window. */

#include "document/tl-settings.h"
#include "model/tl-memory.h"
#include "model/tl-samples.h"
#include "ui/app/tl-reference-actions.h"
#include "ui/app/tl-trace-view-private.h"

/* How much of the height the panels take, until the user decides. */
#define PANEL_SHARE 0.4
#define TALLEST_PANELS 360

/* A profile has thin tracks and a tall flame graph. */
#define PROFILE_PANEL_SHARE 0.62

G_DEFINE_FINAL_TYPE (TlTraceView, tl_trace_view, ADW_TYPE_BIN)

static TlTimelineArea *
get_shown_area (TlTraceView *self)
{
  return self->base_area != NULL && g_strcmp0 (gtk_stack_get_visible_child_name (self->areas), "base") == 0
             ? self->base_area
             : self->area;
}

/* A profile without times has no timeline. */
static gboolean
has_times (TlTraceView *self)
{
  return tl_selection_get_snapshot (self->selection)->has_times;
}

void
tl_trace_view_show_timeline (TlTraceView *self)
{
  gtk_widget_set_visible (GTK_WIDGET (self->areas), has_times (self));
}

void
tl_trace_view_show_area (TlTraceView *self, TlTimelineArea *area)
{
  gtk_stack_set_visible_child_name (self->areas, area == self->area ? "own" : "base");
  gtk_widget_insert_action_group (GTK_WIDGET (self->window), "timeline",
                                  tl_timeline_get_actions (tl_timeline_area_get_timeline (area)));
  tl_trace_view_show_timeline (self);
}

void
tl_trace_view_focus_timeline (TlTraceView *self)
{
  tl_trace_view_show_timeline (self);
  gtk_widget_grab_focus (GTK_WIDGET (tl_timeline_area_get_timeline (get_shown_area (self))));
}

void
tl_trace_view_start_query (TlTraceView *self)
{
  tl_trace_view_show_report (self, "query");
  tl_panels_focus_view (self->panels);
}

void
tl_trace_view_find (TlTraceView *self)
{
  tl_trace_view_show_timeline (self);
  tl_search_bar_open (tl_timeline_area_get_search_bar (get_shown_area (self)));
}

void
tl_trace_view_show_report (TlTraceView *self, const char *name)
{
  gtk_widget_set_visible (GTK_WIDGET (self->panels), TRUE);
  tl_panels_show (self->panels, name);
}

void
tl_trace_view_toggle_details (TlTraceView *self)
{
  tl_timeline_area_toggle_details (get_shown_area (self));
}

static void
toggle_alone (GtkWidget *part, GtkWidget *other)
{
  gtk_widget_set_visible (other, !gtk_widget_get_visible (other));
  gtk_widget_set_visible (part, TRUE);
}

void
tl_trace_view_toggle_only_timeline (TlTraceView *self)
{
  if (!has_times (self))
    return;

  toggle_alone (GTK_WIDGET (self->areas), GTK_WIDGET (self->panels));
  tl_trace_view_focus_timeline (self);
}

void
tl_trace_view_toggle_only_panels (TlTraceView *self)
{
  if (has_times (self))
    toggle_alone (GTK_WIDGET (self->panels), GTK_WIDGET (self->areas));
  if (gtk_widget_get_focus_child (GTK_WIDGET (self->panels)) == NULL)
    gtk_widget_child_focus (GTK_WIDGET (self->panels), GTK_DIR_TAB_FORWARD);
}

static void
on_reveal (TlTraceView *self)
{
  if (get_shown_area (self) != self->area)
    tl_trace_view_show_area (self, self->area);
  tl_trace_view_show_timeline (self);
}

static gboolean
is_profile (const TlSnapshot *snapshot)
{
  return (snapshot->sample_events.len > 0 || tl_snapshot_has_blocks (snapshot)) && snapshot->sources.len == 1
         && !tl_snapshot_has_slices (snapshot) && snapshot->file_ops.len == 0;
}

/* A profile opens on its flame graph, once it has samples. */
static void
choose_first_panel (TlTraceView *self)
{
  const TlSnapshot *snapshot = tl_selection_get_snapshot (self->selection);

  if (is_profile (snapshot) && (tl_snapshot_has_samples (snapshot) || snapshot->is_complete)
      && self->first_panel == NULL && gtk_widget_get_root (GTK_WIDGET (self)) != NULL)
    {
      self->first_panel = tl_snapshot_has_samples (snapshot) ? "sample-flame-graph" : "memory-flame-graph";
      if (g_strcmp0 (tl_panels_get_shown (self->panels), "summary") == 0)
        tl_panels_show (self->panels, self->first_panel);
    }
}

/* What is kept is the height of the panels, so this waits until the view knows its own. */
static void
restore_height (TlTraceView *self)
{
  int whole = gtk_widget_get_height (GTK_WIDGET (self->rows));
  int height = g_settings_get_int (tl_settings_get (), TL_KEY_PANELS_HEIGHT);

  g_signal_handlers_disconnect_by_func (self->rows, restore_height, self);
  if (height <= 0)
    height = (int) (is_profile (tl_selection_get_snapshot (self->selection))
                        ? whole * PROFILE_PANEL_SHARE
                        : MIN (whole * PANEL_SHARE, TALLEST_PANELS));
  self->first_panels_height = height;
  gtk_paned_set_position (self->rows, MAX (whole - height, 0));
}

static void
on_unmapped (TlTraceView *self)
{
  int height = gtk_widget_get_height (GTK_WIDGET (self->rows)) - gtk_paned_get_position (self->rows);

  if (self->first_panels_height != 0 && height != self->first_panels_height
      && gtk_widget_get_visible (GTK_WIDGET (self->panels))
      && gtk_widget_get_visible (GTK_WIDGET (self->areas)))
    g_settings_set_int (tl_settings_get (), TL_KEY_PANELS_HEIGHT, height);
}

static void
on_unrealized (TlTraceView *self)
{
  tl_trace_view_end_session (self);
  tl_trace_view_drop_base (self);
}

static void
tl_trace_view_finalize (GObject *object)
{
  g_clear_pointer (&TL_TRACE_VIEW (object)->session, tl_session_free);
  g_clear_object (&TL_TRACE_VIEW (object)->reading_session);
  g_free (TL_TRACE_VIEW (object)->saved);

  G_OBJECT_CLASS (tl_trace_view_parent_class)->finalize (object);
}

static void
tl_trace_view_class_init (TlTraceViewClass *class)
{
  G_OBJECT_CLASS (class)->finalize = tl_trace_view_finalize;
}

static void
tl_trace_view_init (TlTraceView *self)
{
  g_signal_connect (self, "unmap", G_CALLBACK (on_unmapped), NULL);
  g_signal_connect (self, "unrealize", G_CALLBACK (on_unrealized), NULL);
}

GtkWidget *
tl_trace_view_new (TlSelection *selection, GtkWindow *window)
{
  TlTraceView *self = g_object_new (TL_TYPE_TRACE_VIEW, NULL);

  self->selection = selection;
  self->window = window;
  self->area = tl_timeline_area_new (selection);
  self->areas = g_object_new (GTK_TYPE_STACK, "hhomogeneous", FALSE, "vhomogeneous", FALSE, NULL);
  self->panels = TL_PANELS (tl_panels_new (selection));
  self->rows = g_object_new (GTK_TYPE_PANED, "orientation", GTK_ORIENTATION_VERTICAL, "wide-handle", TRUE,
                             "shrink-start-child", FALSE, "shrink-end-child", FALSE, "start-child",
                             self->areas, "end-child", self->panels, NULL);
  gtk_stack_add_named (self->areas, GTK_WIDGET (self->area), "own");
  adw_bin_set_child (ADW_BIN (self), GTK_WIDGET (self->rows));
  tl_trace_view_show_area (self, self->area);
  tl_reference_actions_add (GTK_WIDGET (self), self->area, TRUE);

  g_signal_connect_swapped (self->rows, "notify::max-position", G_CALLBACK (restore_height), self);
  g_signal_connect_object (selection, "reveal", G_CALLBACK (on_reveal), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (tl_selection_get_document (selection), "changed", G_CALLBACK (choose_first_panel),
                           self, G_CONNECT_SWAPPED);
  g_signal_connect (self, "realize", G_CALLBACK (choose_first_panel), NULL);
  tl_trace_view_start_session (self);
  return GTK_WIDGET (self);
}
