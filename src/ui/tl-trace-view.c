#include "ui/tl-trace-view.h"

#include "ui/panels/tl-panels.h"
#include "ui/timeline/tl-overview.h"
#include "ui/timeline/tl-search-bar.h"
#include "ui/tl-details-pane.h"
#include "ui/tl-widgets.h"

/* How much of the window the panels take at first. */
#define PANEL_SHARE 0.38
#define TALLEST_PANELS 360

struct _TlTraceView
{
  AdwBin parent_instance;

  TlTimeline *timeline;

  GtkPaned *rows;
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

static void
tl_trace_view_class_init (TlTraceViewClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (class);

  gtk_widget_class_set_template_from_resource (widget_class,
                                               "/io/github/tracelathe/Tracelathe/tl-trace-view.ui");
  gtk_widget_class_bind_template_child (widget_class, TlTraceView, rows);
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
  gtk_menu_button_set_create_popup_func (self->track_button, on_track_menu_wanted, NULL, NULL);
}

GtkWidget *
tl_trace_view_new (TlSelection *selection, GtkWindow *window)
{
  TlTraceView *self = g_object_new (TL_TYPE_TRACE_VIEW, NULL);
  int height = gtk_widget_get_height (GTK_WIDGET (window));

  self->timeline = TL_TIMELINE (tl_timeline_new (selection, self->scroll));
  gtk_widget_insert_action_group (GTK_WIDGET (window), "timeline", tl_timeline_get_actions (self->timeline));
  adw_bin_set_child (self->timeline_slot, GTK_WIDGET (self->timeline));
  adw_bin_set_child (self->overview_slot, tl_overview_new (selection, self->timeline));
  adw_bin_set_child (self->search_slot, tl_search_bar_new (selection, self->timeline));
  adw_bin_set_child (self->details_slot, tl_details_pane_new (selection));
  adw_bin_set_child (self->panels_slot, tl_panels_new (selection));

  if (height == 0)
    g_object_get (window, "default-height", &height, NULL);
  gtk_widget_set_size_request (self->track_controls,
                               tl_scene_get_left (tl_timeline_get_scene (self->timeline)), -1);
  gtk_paned_set_position (self->rows, height - (int) MIN (height * PANEL_SHARE, TALLEST_PANELS) - 48);
  return GTK_WIDGET (self);
}
