/* The timeline's commands, with their keys and their menu. */

#include <glib/gi18n.h>

#include "document/tl-settings.h"
#include "inspect/tl-details.h"
#include "model/tl-frames.h"
#include "ui/timeline/tl-picking.h"
#include "ui/timeline/tl-timeline-private.h"
#include "ui/widgets/tl-reference-menu.h"
#include "ui/widgets/tl-widgets.h"

typedef enum
{
  NEEDS_NOTHING,
  NEEDS_PAST,
  NEEDS_FUTURE,
  NEEDS_SELECTION,
  NEEDS_SUBJECT,
  NEEDS_SPAN,
  NEEDS_NAME,
  NEEDS_LINK,
  NEEDS_ROW,
  NEEDS_TRACK,
  NEEDS_FOLD,
  NEEDS_MORE_LANES,
  NEEDS_HIDDEN_ROWS,
  NEEDS_FILES,
  NEEDS_MARKERS,
  NEEDS_RANGE,
  NEEDS_MARK,
  NEEDS_GRAPH,
  NEEDS_USER_GRAPH,
  NEEDS_TIMER,
  N_NEEDS
} Need;

typedef struct
{
  const char *name;
  void (*run) (TlTimeline *self, int argument);
  int argument;
  Need need;
  const char *keys;
  gboolean works_anywhere; /* wherever the focus is, unless that widget takes the key */
} Command;

static TlSubject
get_subject (TlTimeline *self)
{
  return tl_selection_get_subject (self->selection);
}

static const TlSceneRow *
get_row (TlTimeline *self)
{
  const TlSceneRow *row = tl_scene_find_row (&self->scene, self->current_row);

  return row != NULL && row->height > 0 ? row : NULL;
}

static TlRowChoices *
edit_row (TlTimeline *self)
{
  /* What the user does to a row outranks the selection. */
  g_array_set_size (self->scene.guests, 0);
  if (self->current_row == self->scene.companion)
    self->scene.host = self->scene.companion = 0;

  return tl_scene_edit_choices (&self->scene, self->current_row);
}

static void
zoom (TlTimeline *self, int direction)
{
  tl_timeline_zoom (self, self->scene.view, direction > 0 ? TL_ZOOM_STEP : 1 / TL_ZOOM_STEP);
}

static void
pan (TlTimeline *self, int direction)
{
  tl_timeline_pan (self, self->scene.view,
                   direction * MAX (TL_PAN_STEP, 1 / tl_scene_get_ns_per_pixel (&self->scene)));
}

static void
turn_page (TlTimeline *self, int direction)
{
  tl_timeline_scroll_by (self, direction * gtk_adjustment_get_page_increment (self->scroll));
}

static void
fit_selection (TlTimeline *self, int unused)
{
  tl_timeline_reveal (self, TL_REVEAL_FIT);
}

static void
go_to_end (TlTimeline *self, int unused)
{
  TlTime end = tl_scene_get_whole (&self->scene).to;

  tl_timeline_show (self, (TlRange){ end - (self->scene.view.to - self->scene.view.from), end }, FALSE);
}

static void
fit_all (TlTimeline *self, int unused)
{
  self->scene.host = self->scene.companion = 0;
  tl_timeline_show (self, tl_scene_get_whole (&self->scene), FALSE);
  self->follows_trace = TRUE;
  self->shows_play = FALSE;
}

static void
step (TlTimeline *self, int across, int down)
{
  tl_selection_go_to (self->selection,
                      tl_scene_step (&self->scene, get_subject (self), self->current_row, across, down),
                      TL_REVEAL_NUDGE);
}

static void
step_across (TlTimeline *self, int direction)
{
  step (self, direction, 0);
}

static void
step_down (TlTimeline *self, int direction)
{
  step (self, 0, direction);
}

static gboolean
get_span (TlTimeline *self, TlRange *span)
{
  return tl_subject_get_span (get_subject (self), self->scene.snapshot, span) && span->to > span->from;
}

static void
select_range (TlTimeline *self, int unused)
{
  TlRange span;

  if (get_span (self, &span))
    tl_selection_set_range (self->selection, span);
}

static void
select_view (TlTimeline *self, int unused)
{
  tl_selection_set_range (self->selection, self->scene.view);
}

/* At what is selected, or else in the middle of the view. */
static void
place_marker (TlTimeline *self, int marker)
{
  TlRange span = { self->scene.view.from + (self->scene.view.to - self->scene.view.from) / 2 };

  tl_subject_get_span (get_subject (self), self->scene.snapshot, &span);
  tl_selection_set_marker (self->selection, marker, span.from);
}

static void
select_nothing (TlTimeline *self, int unused)
{
  tl_selection_set_range (self->selection, TL_RANGE_ALL);
  tl_selection_set_subject (self->selection, TL_NO_SUBJECT);
  g_signal_emit_by_name (self, "instances-requested", NULL);
}

static void
follow_link (TlTimeline *self, int unused)
{
  tl_selection_go_to (self->selection,
                      tl_subject_follow_link (get_subject (self), tl_selection_get_links (self->selection),
                                              self->scene.snapshot),
                      TL_REVEAL_NUDGE);
}

static void
highlight (TlTimeline *self, int unused)
{
  g_signal_emit_by_name (self, "instances-requested",
                         tl_subject_get_shared_name (get_subject (self), self->scene.snapshot));
}

static void
copy (TlTimeline *self, int unused)
{
  g_autofree char *text = tl_scene_describe_subject (&self->scene, get_subject (self));

  tl_widget_copy_text (self, text);
}

static void
save (TlTimeline *self, int as_svg)
{
  g_autofree char *name = tl_selection_dup_file_name (self->selection, "timeline");

  tl_drawing_save (self, name, as_svg ? "svg" : "png");
}

static void
step_row (TlTimeline *self, int direction)
{
  guint position =
      get_row (self) != NULL ? tl_scene_find_position (&self->scene, self->current_row) + direction : 0;

  if (position >= self->scene.rows->len)
    return;
  tl_selection_set_subject (self->selection, TL_NO_SUBJECT);
  tl_timeline_focus_row (self, ((const TlSceneRow *) g_ptr_array_index (self->scene.rows, position))->key, 0);
}

static void
move_row (TlTimeline *self, int direction)
{
  const GPtrArray *rows = self->scene.rows;
  const TlSceneRow *row = get_row (self);

  for (guint i = tl_scene_find_position (&self->scene, row->key) + direction; i < rows->len; i += direction)
    {
      const TlSceneRow *other = g_ptr_array_index (rows, i);

      if (other->group == row->group && other->is_pinned == row->is_pinned)
        {
          tl_scene_move_row (&self->scene, row, other);
          tl_timeline_lay_out (self);
          tl_timeline_focus_row (self, self->current_row, 0);
          return;
        }
    }
}

static void
toggle_collapsed (TlTimeline *self, int unused)
{
  edit_row (self)->collapsed = get_row (self)->is_collapsed ? TL_CHOICE_NO : TL_CHOICE_YES;
  edit_row (self)->shows_all_lanes = FALSE;
  tl_timeline_lay_out (self);
}

static void
toggle_pinned (TlTimeline *self, int unused)
{
  edit_row (self)->pinned = get_row (self)->is_pinned ? TL_CHOICE_NO : TL_CHOICE_YES;
  tl_timeline_lay_out (self);
}

static void
show_all_lanes (TlTimeline *self, int unused)
{
  edit_row (self)->shows_all_lanes = TRUE;
  tl_timeline_lay_out (self);
}

static void
hide_row (TlTimeline *self, int unused)
{
  edit_row (self)->is_hidden = TRUE;
  tl_timeline_lay_out (self);
  tl_widget_notify (self, _ ("Track hidden"), _ ("_Show All"), "timeline.show-hidden");
}

static void
show_hidden (TlTimeline *self, int unused)
{
  tl_scene_show_hidden (&self->scene);
  tl_timeline_lay_out (self);
}

static void
toggle_files (TlTimeline *self, int unused)
{
  self->scene.files_by_path = !self->scene.files_by_path;
  tl_timeline_lay_out (self);
}

static void
toggle_compact (TlTimeline *self, int unused)
{
  g_settings_set_boolean (tl_settings_get (), TL_KEY_COMPACT_TRACKS, !self->scene.is_compact);
}

static void
compare_range (TlTimeline *self, int unused)
{
  gtk_widget_activate_action (GTK_WIDGET (self), "win.compare-range", NULL);
}

static void
add_graph (TlTimeline *self, int unused)
{
  tl_graphs_add_track (tl_selection_get_graphs (self->selection), TL_REFERS_TO_TIMER,
                       tl_subject_get_shared_name (get_subject (self), self->scene.snapshot));
}

static void
resize_graph (TlTimeline *self, int step)
{
  tl_timeline_resize_graph (self, self->current_row, (int) get_row (self)->n_lanes + step);
}

static void
remove_graph (TlTimeline *self, int unused)
{
  g_hash_table_remove (self->scene.choices, &self->current_row);
  tl_graphs_clear_slot (tl_selection_get_graphs (self->selection), get_row (self)->slot);
}

static void
show_menu (TlTimeline *self, int unused)
{
  const TlScene *scene = &self->scene;
  int y = get_row (self) != NULL ? tl_scene_get_lane_y (scene, get_row (self), 1) : 0;

  tl_timeline_show_menu (self, tl_scene_get_left (scene), CLAMP (y, tl_scene_get_top (scene), scene->height));
}

static const Command commands[] = {
  { "zoom-in", zoom, 1, NEEDS_NOTHING, "w|plus|equal|KP_Add", TRUE },
  { "zoom-out", zoom, -1, NEEDS_NOTHING, "s|minus|KP_Subtract", TRUE },
  { "pan-left", pan, -1, NEEDS_NOTHING, "a", TRUE },
  { "pan-right", pan, 1, NEEDS_NOTHING, "d", TRUE },
  { "page-up", turn_page, -1, NEEDS_NOTHING, "Page_Up" },
  { "page-down", turn_page, 1, NEEDS_NOTHING, "Page_Down" },
  { "fit-selection", fit_selection, 0, NEEDS_SELECTION, "f", TRUE },
  { "fit-all", fit_all, 0, NEEDS_NOTHING, "Home", TRUE },
  { "go-to-end", go_to_end, 0, NEEDS_NOTHING, "End", TRUE },
  { "back", tl_timeline_travel, FALSE, NEEDS_PAST, "<Alt>Left|Back", TRUE },
  { "forward", tl_timeline_travel, TRUE, NEEDS_FUTURE, "<Alt>Right|Forward", TRUE },
  { "select-previous", step_across, -1, NEEDS_NOTHING, "Left" },
  { "select-next", step_across, 1, NEEDS_NOTHING, "Right" },
  { "select-parent", step_down, -1, NEEDS_NOTHING, "Up" },
  { "select-child", step_down, 1, NEEDS_NOTHING, "Down" },
  { "select-range", select_range, 0, NEEDS_SPAN, "Return|KP_Enter" },
  { "select-view", select_view, 0, NEEDS_NOTHING, "<Control>a" },
  { "select-nothing", select_nothing, 0, NEEDS_NOTHING, "Escape", TRUE },
  { "place-marker-a", place_marker, 0, NEEDS_MARKERS, "1" },
  { "place-marker-b", place_marker, 1, NEEDS_MARKERS, "2" },
  { "place-marker-c", place_marker, 2, NEEDS_MARKERS, "3" },
  { "place-marker-d", place_marker, 3, NEEDS_MARKERS, "4" },
  { "highlight", highlight, 0, NEEDS_NAME, "i" },
  { "follow-link", follow_link, 0, NEEDS_LINK, "j" },
  { "copy", copy, 0, NEEDS_SUBJECT, "<Control>c" },
  { "save-png", save, FALSE, NEEDS_NOTHING, "<Control>s", TRUE },
  { "save-svg", save, TRUE, NEEDS_NOTHING, "<Control><Shift>s", TRUE },
  { "previous-track", step_row, -1, NEEDS_NOTHING, "<Control>Up" },
  { "next-track", step_row, 1, NEEDS_NOTHING, "<Control>Down" },
  { "move-up", move_row, -1, NEEDS_ROW, "<Alt>Up" },
  { "move-down", move_row, 1, NEEDS_ROW, "<Alt>Down" },
  { "collapse", toggle_collapsed, 0, NEEDS_FOLD, "space" },
  { "show-all-levels", show_all_lanes, 0, NEEDS_MORE_LANES, "l" },
  { "pin", toggle_pinned, 0, NEEDS_TRACK, "p" },
  { "hide", hide_row, 0, NEEDS_ROW, "h" },
  { "show-hidden", show_hidden, 0, NEEDS_HIDDEN_ROWS, "<Shift>h" },
  { "files-by-path", toggle_files, 0, NEEDS_FILES },
  { "compact", toggle_compact, 0, NEEDS_NOTHING, "c", TRUE },
  { "add-mark", tl_timeline_add_mark, 0, NEEDS_NOTHING, "m", TRUE },
  { "edit-mark", tl_timeline_edit_mark, 0, NEEDS_MARK, "F2" },
  { "remove-mark", tl_timeline_remove_mark, 0, NEEDS_MARK, "Delete" },
  { "compare-range", compare_range, 0, NEEDS_RANGE, "b", TRUE },
  { "add-graph", add_graph, 0, NEEDS_TIMER, "g", TRUE },
  { "grow-graph", resize_graph, 1, NEEDS_GRAPH, "bracketright" },
  { "shrink-graph", resize_graph, -1, NEEDS_GRAPH, "bracketleft" },
  { "remove-graph", remove_graph, 0, NEEDS_USER_GRAPH, "Delete" },
  { "menu", show_menu, 0, NEEDS_NOTHING, "Menu|<Shift>F10" },
};

static GSimpleAction *
find_action (TlTimeline *self, const char *name)
{
  return G_SIMPLE_ACTION (g_action_map_lookup_action (G_ACTION_MAP (self->actions), name));
}

void
tl_timeline_update_actions (TlTimeline *self)
{
  const TlSceneRow *row = get_row (self);
  gboolean has_subject = get_subject (self).kind != TL_SUBJECT_NONE;
  TlRange span;
  const gboolean has[N_NEEDS] = {
    [NEEDS_NOTHING] = TRUE,
    [NEEDS_PAST] = self->history.back.length > 0,
    [NEEDS_FUTURE] = self->history.forward.length > 0,
    [NEEDS_SELECTION] = has_subject || !tl_range_is_all (tl_selection_get_range (self->selection)),
    [NEEDS_SUBJECT] = has_subject,
    [NEEDS_SPAN] = get_span (self, &span),
    [NEEDS_NAME] = tl_subject_get_shared_name (get_subject (self), self->scene.snapshot) != NULL,
    [NEEDS_LINK] = tl_selection_get_links (self->selection)->len > 0,
    [NEEDS_ROW] = row != NULL,
    [NEEDS_TRACK] = row != NULL && row->kind != TL_ROW_GROUP,
    [NEEDS_FOLD] = row != NULL && tl_scene_row_can_collapse (row),
    [NEEDS_MORE_LANES] = row != NULL && tl_scene_row_count_more_lanes (row) > 0,
    [NEEDS_HIDDEN_ROWS] = self->scene.n_hidden > 0,
    [NEEDS_MARKERS] = tl_selection_get_markers (self->selection)->count > 0,
    [NEEDS_RANGE] = !tl_range_is_all (tl_selection_get_range (self->selection)),
    [NEEDS_MARK] = !tl_range_is_all (self->current_mark),
    [NEEDS_GRAPH] = row != NULL && row->kind == TL_ROW_GRAPH,
    [NEEDS_USER_GRAPH] = row != NULL && row->slot != 0,
    [NEEDS_TIMER] =
        get_subject (self).kind == TL_SUBJECT_SLICE && tl_snapshot_has_frames (self->scene.snapshot)
        && tl_track_view_has_labels (tl_snapshot_get_track (self->scene.snapshot, get_subject (self).track)),
    [NEEDS_FILES] = self->scene.snapshot->file_ops.len > 0,
  };

  for (gsize i = 0; i < G_N_ELEMENTS (commands); i++)
    g_simple_action_set_enabled (find_action (self, commands[i].name), has[commands[i].need]);
  g_simple_action_set_state (find_action (self, "collapse"),
                             g_variant_new_boolean (row != NULL && row->is_collapsed));
  g_simple_action_set_state (find_action (self, "pin"),
                             g_variant_new_boolean (row != NULL && row->is_pinned));
  g_simple_action_set_state (find_action (self, "files-by-path"),
                             g_variant_new_boolean (self->scene.files_by_path));
  g_simple_action_set_state (find_action (self, "compact"), g_variant_new_boolean (self->scene.is_compact));
}

/* Over the names of the rows, or with nothing selected, the menu is about the row. */
void
tl_timeline_show_menu (TlTimeline *self, double x, double y)
{
  const TlSceneRow *row = get_row (self);
  gboolean is_for_row = x < tl_scene_get_left (&self->scene) || get_subject (self).kind == TL_SUBJECT_NONE;
  TlSubject subject = !is_for_row                       ? get_subject (self)
                      : row != NULL && row->thread >= 0 ? (TlSubject){ TL_SUBJECT_THREAD, row->thread }
                                                        : TL_NO_SUBJECT;
  g_auto (TlReference) reference = tl_reference_for_subject (subject, self->scene.snapshot);
  g_autoptr (GMenuModel) own = tl_menu_load (is_for_row ? "row_menu" : "slice_menu");
  g_autoptr (GMenuModel) ranges = tl_menu_load ("range_menu");
  GMenu *menu = g_menu_new ();

  if (is_for_row && row != NULL && row->counter.name != 0)
    reference = tl_reference_for_subject ((TlSubject){ TL_SUBJECT_COUNTER_VALUE, 0, row->counter.name },
                                          self->scene.snapshot);

  g_menu_append_section (menu, NULL, own);
  tl_menu_add_reference (menu, &reference, self->scene.snapshot, TL_MENU_ON_TIMELINE);
  g_menu_append_section (menu, NULL, ranges);
  tl_widget_show_menu (self, G_MENU_MODEL (menu), x, y);
}

static void
on_activate (TlTimeline *self, GVariant *parameter, GObject *action)
{
  const Command *command = g_object_get_data (action, "command");

  command->run (self, command->argument);
}

void
tl_timeline_init_actions (TlTimeline *self)
{
  GtkEventController *keys[] = { gtk_shortcut_controller_new (), gtk_shortcut_controller_new () };

  self->actions = g_simple_action_group_new ();
  for (const Command *command = commands; command < commands + G_N_ELEMENTS (commands); command++)
    {
      gboolean is_switch = command->run == toggle_collapsed || command->run == toggle_pinned
                           || command->run == toggle_files || command->run == toggle_compact;
      g_autoptr (GSimpleAction) action =
          is_switch ? g_simple_action_new_stateful (command->name, NULL, g_variant_new_boolean (FALSE))
                    : g_simple_action_new (command->name, NULL);
      g_autofree char *name = g_strconcat ("timeline.", command->name, NULL);

      g_object_set_data (G_OBJECT (action), "command", (gpointer) command);
      g_signal_connect_object (action, "activate", G_CALLBACK (on_activate), self, G_CONNECT_SWAPPED);
      g_action_map_add_action (G_ACTION_MAP (self->actions), G_ACTION (action));
      if (command->keys != NULL)
        tl_shortcuts_add (keys[command->works_anywhere], command->keys, name);
    }

  gtk_shortcut_controller_set_scope (GTK_SHORTCUT_CONTROLLER (keys[TRUE]), GTK_SHORTCUT_SCOPE_GLOBAL);
  gtk_widget_add_controller (GTK_WIDGET (self), keys[FALSE]);
  gtk_widget_add_controller (GTK_WIDGET (self), keys[TRUE]);
}
