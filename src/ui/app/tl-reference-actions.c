#include "ui/app/tl-reference-actions.h"

#include "base/text/tl-text.h"
#include "inspect/tl-reference.h"
#include "model/tl-memory.h"
#include "model/tl-samples.h"
#include "ui/widgets/tl-widgets.h"

typedef void Action (TlTimelineArea *area, const TlReference *reference);

static void
show_panel (TlTimelineArea *area, const char *name)
{
  gtk_widget_activate_action (GTK_WIDGET (area), "win.show-report", "s", name);
}

/* --stack knows a line by the base name of its file. */
static char *
dup_pattern (const TlReference *reference)
{
  return g_strdup (reference->kind == TL_REFERS_TO_LINE ? tl_text_get_basename (reference->name)
                                                        : reference->name);
}

static void
show (TlTimelineArea *area, const TlReference *reference)
{
  TlSelection *selection = tl_timeline_area_get_selection (area);
  gboolean is_exact = reference->kind == TL_REFERS_TO_TIMER || reference->kind == TL_REFERS_TO_FILE;
  g_autofree char *pattern = dup_pattern (reference);

  gtk_widget_activate_action (GTK_WIDGET (area), "win.focus-timeline", NULL);
  if (reference->subject.kind == TL_SUBJECT_THREAD
      || tl_subject_get_span (reference->subject, tl_selection_get_snapshot (selection), &(TlRange){ 0 }))
    tl_selection_go_to (selection, reference->subject,
                        reference->kind == TL_REFERS_TO_NOTHING ? TL_REVEAL_FIT : TL_REVEAL_ENLARGE);
  else
    tl_search_bar_show (tl_timeline_area_get_search_bar (area), pattern,
                        is_exact ? TL_SEARCH_EXACT : TL_SEARCH_PART);
}

static void
filter (TlTimelineArea *area, const TlReference *reference)
{
  static const TlOption options[] = {
    [TL_REFERS_TO_TIMER] = TL_OPTION_DURING, [TL_REFERS_TO_METADATA] = TL_OPTION_METADATA,
    [TL_REFERS_TO_FILE] = TL_OPTION_PATH,    [TL_REFERS_TO_FUNCTION] = TL_OPTION_STACK,
    [TL_REFERS_TO_MODULE] = TL_OPTION_STACK, [TL_REFERS_TO_LINE] = TL_OPTION_STACK
  };
  TlSelection *selection = tl_timeline_area_get_selection (area);
  g_autoptr (GArray) threads = g_array_new (FALSE, FALSE, sizeof (guint32));
  g_autofree char *pattern = dup_pattern (reference);

  if (reference->kind == TL_REFERS_TO_THREAD)
    tl_selection_set_threads (selection, g_array_append_val (threads, reference->subject.id));
  else if (reference->kind != TL_REFERS_TO_NOTHING && reference->kind < G_N_ELEMENTS (options))
    tl_selection_set_option (selection, options[reference->kind], pattern);
}

static void
show_callers (TlTimelineArea *area, const TlReference *reference)
{
  TlSelection *selection = tl_timeline_area_get_selection (area);
  const TlSnapshot *snapshot = tl_selection_get_snapshot (selection);

  /* Without samples, the callers are those of the allocations or the file operations that pass through it. */
  if (reference->kind == TL_REFERS_TO_FUNCTION && !tl_snapshot_has_samples (snapshot))
    {
      filter (area, reference);
      show_panel (area, tl_snapshot_has_blocks (snapshot) ? "memory-call-tree" : "file-ops");
      return;
    }

  show_panel (area, reference->kind == TL_REFERS_TO_TIMER ? "timers" : "profile");
  tl_selection_ask_for_callers (selection, reference->kind, reference->name);
}

static void
show_instructions (TlTimelineArea *area, const TlReference *reference)
{
  tl_selection_set_subject (tl_timeline_area_get_selection (area), reference->subject);
  show_panel (area, "instructions");
}

static void
show_allocations (TlTimelineArea *area, const TlReference *reference)
{
  filter (area, reference);
  show_panel (area, "memory-call-tree");
}

static void
show_file_ops (TlTimelineArea *area, const TlReference *reference)
{
  filter (area, reference);
  show_panel (area, "file-ops");
}

static TlGraphs *
get_graphs (TlTimelineArea *area)
{
  return tl_selection_get_graphs (tl_timeline_area_get_selection (area));
}

static void
add_graph (TlTimelineArea *area, const TlReference *reference)
{
  tl_graphs_add_track (get_graphs (area), reference->kind, reference->name);
}

static void
overlay_graph (TlTimelineArea *area, const TlReference *reference)
{
  tl_graphs_add (get_graphs (area), reference->kind, reference->name,
                 MAX (tl_graphs_get_last_slot (get_graphs (area)), TL_OVERVIEW_SLOT + 1));
}

static void
graph_in_overview (TlTimelineArea *area, const TlReference *reference)
{
  tl_graphs_add (get_graphs (area), reference->kind, reference->name, TL_OVERVIEW_SLOT);
}

static void
show_source (TlTimelineArea *area, const TlReference *reference)
{
  gtk_widget_activate_action (GTK_WIDGET (area), "win.show-timeline", NULL);
  if (reference->file != NULL)
    tl_source_pane_show (tl_timeline_area_get_source_pane (area), reference->file, reference->line);
}

static void
edit (TlTimelineArea *area, const TlReference *reference)
{
  if (reference->file != NULL)
    tl_source_pane_edit (tl_timeline_area_get_source_pane (area), reference->file, reference->line);
}

static void
copy (TlTimelineArea *area, const TlReference *reference)
{
  tl_widget_copy_text (area, reference->name);
}

/* What a click on a link does. */
static void
follow (TlTimelineArea *area, const TlReference *reference)
{
  if (reference->kind == TL_REFERS_TO_MODULE)
    {
      tl_selection_set_subject (tl_timeline_area_get_selection (area), reference->subject);
      show_panel (area, "modules");
    }
  else if (reference->kind == TL_REFERS_TO_LINE
           || (reference->kind == TL_REFERS_TO_FUNCTION && reference->file != NULL))
    show_source (area, reference);
  else if (reference->kind == TL_REFERS_TO_FUNCTION)
    show_callers (area, reference);
  else
    show (area, reference);
}

static const struct
{
  const char *name;
  Action *run;
  gboolean needs_panels;
} actions[] = {
  { "follow", follow },
  { "show", show },
  { "filter", filter, TRUE },
  { "callers", show_callers, TRUE },
  { "instructions", show_instructions, TRUE },
  { "allocations", show_allocations, TRUE },
  { "file-ops", show_file_ops, TRUE },
  { "graph", add_graph },
  { "overlay", overlay_graph },
  { "overview", graph_in_overview },
  { "source", show_source },
  { "edit", edit },
  { "copy", copy },
};

static void
on_activate (GObject *action, GVariant *parameter, TlTimelineArea *area)
{
  g_auto (TlReference) reference = tl_reference_from_variant (parameter);

  actions[GPOINTER_TO_UINT (g_object_get_data (action, "index"))].run (area, &reference);
}

void
tl_reference_actions_add (GtkWidget *widget, TlTimelineArea *area, gboolean has_panels)
{
  g_autoptr (GSimpleActionGroup) group = g_simple_action_group_new ();

  for (guint i = 0; i < G_N_ELEMENTS (actions); i++)
    {
      g_autoptr (GSimpleAction) action =
          g_simple_action_new (actions[i].name, (const GVariantType *) TL_REFERENCE_VARIANT);

      g_object_set_data (G_OBJECT (action), "index", GUINT_TO_POINTER (i));
      g_simple_action_set_enabled (action, has_panels || !actions[i].needs_panels);
      g_signal_connect_object (action, "activate", G_CALLBACK (on_activate), area, 0);
      g_action_map_add_action (G_ACTION_MAP (group), G_ACTION (action));
    }

  gtk_widget_insert_action_group (widget, "reference", G_ACTION_GROUP (group));
}
