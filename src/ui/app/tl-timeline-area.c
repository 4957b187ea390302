#include "ui/app/tl-timeline-area.h"

#include <glib/gi18n.h>

#include "document/tl-settings.h"
#include "ui/details/tl-details-pane.h"
#include "ui/timeline/tl-overview.h"
#include "ui/widgets/tl-widgets.h"

#define LAYOUT_POLL_MS 16

struct _TlTimelineArea
{
  AdwBin parent_instance;

  TlSelection *selection; /* the timeline's */
  TlTimeline *timeline;
  guint details_source;

  GtkPaned *columns;
  GtkPaned *beside_source;
  GtkPaned *strips;
  GtkWidget *track_controls;
  GtkMenuButton *track_button;
  GtkAdjustment *scroll;
  AdwBin *search_slot;
  AdwBin *overview_slot;
  AdwBin *timeline_slot;
  AdwBin *details_slot;
};

G_DEFINE_FINAL_TYPE (TlTimelineArea, tl_timeline_area, ADW_TYPE_BIN)

TlSelection *
tl_timeline_area_get_selection (TlTimelineArea *self)
{
  return self->selection;
}

TlTimeline *
tl_timeline_area_get_timeline (TlTimelineArea *self)
{
  return self->timeline;
}

TlSearchBar *
tl_timeline_area_get_search_bar (TlTimelineArea *self)
{
  return TL_SEARCH_BAR (adw_bin_get_child (self->search_slot));
}

TlSourcePane *
tl_timeline_area_get_source_pane (TlTimelineArea *self)
{
  return TL_SOURCE_PANE (gtk_paned_get_end_child (self->beside_source));
}

static void
remember_sizes (TlTimelineArea *self)
{
  int width = gtk_widget_get_width (GTK_WIDGET (self->details_slot));
  gboolean is_dragged;

  g_object_get (self->strips, "position-set", &is_dragged, NULL);

  if (gtk_widget_get_visible (GTK_WIDGET (self->details_slot)) && width > 0)
    g_settings_set_int (tl_settings_get (), TL_KEY_DETAILS_WIDTH,
                        gtk_widget_get_width (GTK_WIDGET (self->columns))
                            - gtk_paned_get_position (self->columns));
  if (is_dragged)
    g_settings_set_int (tl_settings_get (), TL_KEY_OVERVIEW_HEIGHT, gtk_paned_get_position (self->strips));
}

static gboolean
update_details (gpointer data)
{
  TlTimelineArea *self = data;
  gboolean is_wanted = g_settings_get_boolean (tl_settings_get (), TL_KEY_DETAILS_VISIBLE)
                       && tl_selection_get_subject (self->selection).kind != TL_SUBJECT_NONE;

  self->details_source = 0;
  if (is_wanted == gtk_widget_get_visible (GTK_WIDGET (self->details_slot)))
    return G_SOURCE_REMOVE;

  /* A saved session selects something before the first layout, when no width can be worked out. */
  if (gtk_widget_get_width (GTK_WIDGET (self->columns)) == 0 && gtk_widget_get_mapped (GTK_WIDGET (self)))
    {
      self->details_source = g_timeout_add (LAYOUT_POLL_MS, update_details, self);
      return G_SOURCE_REMOVE;
    }

  remember_sizes (self);
  gtk_widget_set_visible (GTK_WIDGET (self->details_slot), is_wanted);
  gtk_paned_set_position (self->columns,
                          MAX (gtk_widget_get_width (GTK_WIDGET (self->columns))
                                   - g_settings_get_int (tl_settings_get (), TL_KEY_DETAILS_WIDTH),
                               0));
  return G_SOURCE_REMOVE;
}

/* The pane narrows the timeline, which must not happen between the two clicks of a double-click. */
static void
on_subject_changed (TlTimelineArea *self)
{
  gboolean is_under_pointer =
      gtk_widget_get_state_flags (GTK_WIDGET (self->timeline)) & GTK_STATE_FLAG_PRELIGHT;
  int delay;

  g_object_get (gtk_widget_get_settings (GTK_WIDGET (self)), "gtk-double-click-time", &delay, NULL);
  if (self->details_source == 0)
    self->details_source = g_timeout_add (is_under_pointer ? delay * 2 / 3 : 0, update_details, self);
}

void
tl_timeline_area_toggle_details (TlTimelineArea *self)
{
  gboolean is_on = !g_settings_get_boolean (tl_settings_get (), TL_KEY_DETAILS_VISIBLE);

  g_settings_set_boolean (tl_settings_get (), TL_KEY_DETAILS_VISIBLE, is_on);
  g_clear_handle_id (&self->details_source, g_source_remove);
  update_details (self);
  if (tl_selection_get_subject (self->selection).kind == TL_SUBJECT_NONE)
    tl_widget_notify (self, is_on ? _ ("Details are shown for what you select") : _ ("Details stay hidden"),
                      NULL, NULL);
}

static void
on_source_shown (TlTimelineArea *self)
{
  gtk_paned_set_position (self->beside_source,
                          gtk_widget_get_width (GTK_WIDGET (self->beside_source)) * 2 / 5);
}

static void
on_track_filter_changed (TlTimelineArea *self, GtkEditable *entry)
{
  tl_timeline_set_filter (self->timeline, gtk_editable_get_text (entry));
}

static void
on_track_filter_stopped (TlTimelineArea *self, GtkEditable *entry)
{
  gtk_editable_set_text (entry, "");
  gtk_widget_grab_focus (GTK_WIDGET (self->timeline));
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
tl_timeline_area_dispose (GObject *object)
{
  g_clear_handle_id (&TL_TIMELINE_AREA (object)->details_source, g_source_remove);

  G_OBJECT_CLASS (tl_timeline_area_parent_class)->dispose (object);
}

static void
tl_timeline_area_class_init (TlTimelineAreaClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (class);

  G_OBJECT_CLASS (class)->dispose = tl_timeline_area_dispose;
  gtk_widget_class_set_template_from_resource (widget_class,
                                               "/io/github/tracelathe/Tracelathe/tl-timeline-area.ui");
  gtk_widget_class_bind_template_child (widget_class, TlTimelineArea, columns);
  gtk_widget_class_bind_template_child (widget_class, TlTimelineArea, beside_source);
  gtk_widget_class_bind_template_child (widget_class, TlTimelineArea, strips);
  gtk_widget_class_bind_template_child (widget_class, TlTimelineArea, track_controls);
  gtk_widget_class_bind_template_child (widget_class, TlTimelineArea, track_button);
  gtk_widget_class_bind_template_child (widget_class, TlTimelineArea, scroll);
  gtk_widget_class_bind_template_child (widget_class, TlTimelineArea, search_slot);
  gtk_widget_class_bind_template_child (widget_class, TlTimelineArea, overview_slot);
  gtk_widget_class_bind_template_child (widget_class, TlTimelineArea, timeline_slot);
  gtk_widget_class_bind_template_child (widget_class, TlTimelineArea, details_slot);
  gtk_widget_class_bind_template_callback (widget_class, on_track_filter_changed);
  gtk_widget_class_bind_template_callback (widget_class, on_track_filter_stopped);
}

static void
tl_timeline_area_init (TlTimelineArea *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  /* Time runs to the right in every language, so the tracks' names stay on the left, and their filter too. */
  gtk_widget_set_direction (gtk_widget_get_parent (self->track_controls), GTK_TEXT_DIR_LTR);
  gtk_widget_set_direction (gtk_widget_get_parent (GTK_WIDGET (self->timeline_slot)), GTK_TEXT_DIR_LTR);
  gtk_menu_button_set_create_popup_func (self->track_button, on_track_menu_wanted, NULL, NULL);
}

TlTimelineArea *
tl_timeline_area_new (TlSelection *selection)
{
  TlTimelineArea *self = g_object_new (TL_TYPE_TIMELINE_AREA, "vexpand", TRUE, NULL);
  GtkWidget *source = tl_source_pane_new (selection);

  self->selection = selection;
  self->timeline = TL_TIMELINE (tl_timeline_new (selection, self->scroll));
  adw_bin_set_child (self->timeline_slot, GTK_WIDGET (self->timeline));
  adw_bin_set_child (self->overview_slot, tl_overview_new (selection, self->timeline));
  adw_bin_set_child (self->search_slot, tl_search_bar_new (selection, self->timeline));
  adw_bin_set_child (self->details_slot, tl_details_pane_new (selection));
  gtk_paned_set_end_child (self->beside_source, source);
  gtk_widget_set_size_request (self->track_controls,
                               tl_scene_get_left (tl_timeline_get_scene (self->timeline)), -1);
  if (g_settings_get_int (tl_settings_get (), TL_KEY_OVERVIEW_HEIGHT) > 0)
    gtk_paned_set_position (self->strips, g_settings_get_int (tl_settings_get (), TL_KEY_OVERVIEW_HEIGHT));

  g_signal_connect_object (selection, "subject-changed", G_CALLBACK (on_subject_changed), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (source, "show", G_CALLBACK (on_source_shown), self, G_CONNECT_SWAPPED);
  g_signal_connect (self, "unmap", G_CALLBACK (remember_sizes), NULL);
  return self;
}
