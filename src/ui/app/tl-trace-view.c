#include "ui/app/tl-trace-view.h"

#include "document/tl-settings.h"
#include "ui/details/tl-details-pane.h"
#include "ui/panels/tl-panels.h"
#include "ui/timeline/tl-overview.h"
#include "ui/timeline/tl-search-bar.h"
#include "ui/widgets/tl-widgets.h"

/* How much of the height the panels take, until the user decides. */
#define PANEL_SHARE 0.4
#define TALLEST_PANELS 360
/* A profile has thin tracks and a tall flame graph. */
#define PROFILE_PANEL_SHARE 0.62

struct _TlTraceView
{
  AdwBin parent_instance;

  TlTimeline *timeline;
  TlSelection *selection; /* the timeline's */

  GtkPaned *rows;
  GtkPaned *columns;
  GtkWidget *track_controls;
  GtkMenuButton *track_button;
  GtkAdjustment *scroll;
  AdwBin *search_slot;
  AdwBin *overview_slot;
  AdwBin *timeline_slot;
  AdwBin *details_slot;
  AdwBin *panels_slot;
};

G_DEFINE_FINAL_TYPE (TlTraceView, tl_trace_view, ADW_TYPE_BIN)

void
tl_trace_view_focus_timeline (TlTraceView *self)
{
  gtk_widget_grab_focus (GTK_WIDGET (self->timeline));
}

void
tl_trace_view_find (TlTraceView *self)
{
  tl_search_bar_open (TL_SEARCH_BAR (adw_bin_get_child (self->search_slot)));
}

void
tl_trace_view_show_report (TlTraceView *self, const char *name)
{
  tl_panels_show (TL_PANELS (adw_bin_get_child (self->panels_slot)), name);
}

void
tl_trace_view_toggle_details (TlTraceView *self)
{
  gtk_widget_set_visible (GTK_WIDGET (self->details_slot),
                          !gtk_widget_get_visible (GTK_WIDGET (self->details_slot)));
}

static void
on_track_filter_changed (TlTraceView *self, GtkEditable *entry)
{
  tl_timeline_set_filter (self->timeline, gtk_editable_get_text (entry));
}

static void
on_track_filter_stopped (TlTraceView *self, GtkEditable *entry)
{
  gtk_editable_set_text (entry, "");
  tl_trace_view_focus_timeline (self);
}

static void
on_track_menu_wanted (GtkMenuButton *button, gpointer unused)
{
  g_autoptr (GMenuModel) menu =
      gtk_menu_button_get_menu_model (button) == NULL ? tl_menu_load ("tracks_menu") : NULL;

  if (menu != NULL)
    gtk_menu_button_set_menu_model (button, menu);
}

static int
get_length (GtkPaned *paned)
{
  return gtk_widget_get_size (GTK_WIDGET (paned), gtk_orientable_get_orientation (GTK_ORIENTABLE (paned)));
}

/* What is kept is the size of the second child, so this waits until the paned knows its own. */
static void
restore_pane (GtkPaned *paned, GParamSpec *spec, const char *key)
{
  int size = g_settings_get_int (tl_settings_get (), key);
  TlTraceView *self = TL_TRACE_VIEW (gtk_widget_get_ancestor (GTK_WIDGET (paned), TL_TYPE_TRACE_VIEW));
  const TlSnapshot *snapshot = tl_selection_get_snapshot (self->selection);

  g_signal_handlers_disconnect_by_func (paned, restore_pane, (gpointer) key);
  if (size <= 0 && paned == self->rows && snapshot != NULL && snapshot->sample_events.len > 0)
    size = (int) (get_length (paned) * PROFILE_PANEL_SHARE);
  else if (size <= 0)
    size = (int) MIN (get_length (paned) * PANEL_SHARE, TALLEST_PANELS);
  g_object_set_data (G_OBJECT (paned), "restored", GINT_TO_POINTER (size));
  gtk_paned_set_position (paned, MAX (get_length (paned) - size, 0));
}

static void
remember_pane (GtkPaned *paned, const char *key)
{
  int restored = GPOINTER_TO_INT (g_object_get_data (G_OBJECT (paned), "restored"));
  int size = get_length (paned) - gtk_paned_get_position (paned);

  if (restored != 0 && size != restored && gtk_widget_get_visible (gtk_paned_get_end_child (paned)))
    g_settings_set_int (tl_settings_get (), key, size);
}

static void
remember_panes (TlTraceView *self)
{
  remember_pane (self->rows, TL_KEY_PANELS_HEIGHT);
  remember_pane (self->columns, TL_KEY_DETAILS_WIDTH);
  g_settings_set_boolean (tl_settings_get (), TL_KEY_DETAILS_VISIBLE,
                          gtk_widget_get_visible (GTK_WIDGET (self->details_slot)));
}

static void
tl_trace_view_class_init (TlTraceViewClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (class);

  gtk_widget_class_set_template_from_resource (widget_class,
                                               "/io/github/tracelathe/Tracelathe/tl-trace-view.ui");
  gtk_widget_class_bind_template_child (widget_class, TlTraceView, rows);
  gtk_widget_class_bind_template_child (widget_class, TlTraceView, columns);
  gtk_widget_class_bind_template_child (widget_class, TlTraceView, track_controls);
  gtk_widget_class_bind_template_child (widget_class, TlTraceView, track_button);
  gtk_widget_class_bind_template_child (widget_class, TlTraceView, scroll);
  gtk_widget_class_bind_template_child (widget_class, TlTraceView, search_slot);
  gtk_widget_class_bind_template_child (widget_class, TlTraceView, overview_slot);
  gtk_widget_class_bind_template_child (widget_class, TlTraceView, timeline_slot);
  gtk_widget_class_bind_template_child (widget_class, TlTraceView, details_slot);
  gtk_widget_class_bind_template_child (widget_class, TlTraceView, panels_slot);
  gtk_widget_class_bind_template_callback (widget_class, on_track_filter_changed);
  gtk_widget_class_bind_template_callback (widget_class, on_track_filter_stopped);
}

static void
tl_trace_view_init (TlTraceView *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  /* Time runs to the right in every language, so the tracks' names stay on the left, and their filter too. */
  gtk_widget_set_direction (gtk_widget_get_parent (self->track_controls), GTK_TEXT_DIR_LTR);
  gtk_widget_set_direction (gtk_widget_get_parent (GTK_WIDGET (self->timeline_slot)), GTK_TEXT_DIR_LTR);
  gtk_menu_button_set_create_popup_func (self->track_button, on_track_menu_wanted, NULL, NULL);
}

GtkWidget *
tl_trace_view_new (TlSelection *selection, GtkWindow *window)
{
  TlTraceView *self = g_object_new (TL_TYPE_TRACE_VIEW, NULL);

  self->selection = selection;
  self->timeline = TL_TIMELINE (tl_timeline_new (selection, self->scroll));
  gtk_widget_insert_action_group (GTK_WIDGET (window), "timeline", tl_timeline_get_actions (self->timeline));
  adw_bin_set_child (self->timeline_slot, GTK_WIDGET (self->timeline));
  adw_bin_set_child (self->overview_slot, tl_overview_new (selection, self->timeline));
  adw_bin_set_child (self->search_slot, tl_search_bar_new (selection, self->timeline));
  adw_bin_set_child (self->details_slot, tl_details_pane_new (selection));
  adw_bin_set_child (self->panels_slot, tl_panels_new (selection));

  gtk_widget_set_size_request (self->track_controls,
                               tl_scene_get_left (tl_timeline_get_scene (self->timeline)), -1);
  gtk_widget_set_visible (GTK_WIDGET (self->details_slot),
                          g_settings_get_boolean (tl_settings_get (), TL_KEY_DETAILS_VISIBLE));
  g_signal_connect (self->rows, "notify::max-position", G_CALLBACK (restore_pane), TL_KEY_PANELS_HEIGHT);
  g_signal_connect (self->columns, "notify::max-position", G_CALLBACK (restore_pane), TL_KEY_DETAILS_WIDTH);
  g_signal_connect (self, "unmap", G_CALLBACK (remember_panes), NULL);
  return GTK_WIDGET (self);
}
