/* Chooses the blocks that all memory views cover: a heap, a rule, and the rule's markers. */

#include <glib/gi18n.h>

#include "base/text/tl-text.h"
#include "base/text/tl-units.h"
#include "model/tl-memory.h"
#include "ui/panels/tl-option-menu.h"
#include "ui/panels/tl-views.h"
#include "ui/widgets/tl-widgets.h"

#define MAX_OFFERED_MARKS 100
#define LONGEST_MARK 32

#define TL_TYPE_LIFETIME_BAR (tl_lifetime_bar_get_type ())
G_DECLARE_FINAL_TYPE (TlLifetimeBar, tl_lifetime_bar, TL, LIFETIME_BAR, GtkBox)

struct _TlLifetimeBar
{
  GtkBox parent_instance;

  TlSelection *selection;
  GtkMenuButton *markers[TL_N_MARKERS];
  GtkLabel *meaning;
};

G_DEFINE_FINAL_TYPE (TlLifetimeBar, tl_lifetime_bar, GTK_TYPE_BOX)

static char *
describe_time (const TlSnapshot *snapshot, TlTime time)
{
  for (guint32 i = 0; i < snapshot->marks.len; i++)
    if (tl_rows_get (snapshot->marks, TlMark, i)->time == time)
      return tl_text_dup_excerpt (tl_snapshot_get_row_name (snapshot, &tl_marks_table, i), LONGEST_MARK / 2);
  return tl_format_time (time - snapshot->origin, 1000000);
}

static void
update (TlLifetimeBar *self)
{
  const TlSnapshot *snapshot = tl_selection_get_snapshot (self->selection);
  const TlMarkers *markers = tl_selection_get_markers (self->selection);
  const char *text = tl_snapshot_get_memory_resolution (snapshot) == 0
                         ? _ ("This trace has no times for its allocations.")
                     : markers->count > 0 ? _ (tl_selection_get_rule (self->selection)->meaning)
                                          : "";

  for (guint i = 0; i < TL_N_MARKERS; i++)
    {
      g_autofree char *time = i < markers->count ? describe_time (snapshot, markers->times[i]) : NULL;
      /* Translators: a marker's letter, and where it is. */
      g_autofree char *label = time != NULL ? g_strdup_printf (_ ("%c: %s"), 'A' + i, time) : NULL;

      gtk_widget_set_visible (GTK_WIDGET (self->markers[i]), label != NULL);
      if (label != NULL)
        gtk_menu_button_set_label (self->markers[i], label);
    }
  gtk_label_set_text (self->meaning, text);
  gtk_widget_set_tooltip_text (GTK_WIDGET (self->meaning), text);
}

static void
on_set_marker (GtkWidget *widget, const char *name, GVariant *parameter)
{
  guint32 marker;
  gint64 time;

  g_variant_get (parameter, "(ux)", &marker, &time);
  tl_selection_set_marker (TL_LIFETIME_BAR (widget)->selection, marker, time);
}

static void
offer (GMenu *menu, guint marker, const char *text, TlTime time)
{
  g_autofree char *label = tl_menu_label_from_text (text);
  g_autoptr (GMenuItem) item = g_menu_item_new (label, NULL);

  g_menu_item_set_action_and_target (item, "lifetime.set-marker", "(ux)", marker, time);
  g_menu_append_item (menu, item);
}

static void
on_menu_wanted (GtkMenuButton *button, gpointer data)
{
  TlLifetimeBar *self = TL_LIFETIME_BAR (gtk_widget_get_ancestor (GTK_WIDGET (button), TL_TYPE_LIFETIME_BAR));
  const TlSnapshot *snapshot = tl_selection_get_snapshot (self->selection);
  TlRange range = tl_selection_get_range (self->selection), span;
  g_autoptr (GMenu) menu = g_menu_new ();
  g_autoptr (GMenu) marks = g_menu_new ();
  guint marker = GPOINTER_TO_UINT (data);

  offer (menu, marker, _ ("Start of the Trace"), snapshot->first);
  offer (menu, marker, _ ("End of the Trace"), snapshot->last);
  if (tl_subject_get_span (tl_selection_get_subject (self->selection), snapshot, &span))
    offer (menu, marker, _ ("Start of the Selection"), span.from);
  for (guint32 i = 0, n_offered = 0; i < snapshot->marks.len && n_offered < MAX_OFFERED_MARKS; i++)
    {
      const TlMark *mark = tl_rows_get (snapshot->marks, TlMark, i);

      if (!tl_range_contains (range, mark->time))
        continue;
      offer (marks, marker, tl_snapshot_get_text (snapshot, mark->text), mark->time);
      n_offered++;
    }
  g_menu_append_section (menu, _ ("Bookmarks"), G_MENU_MODEL (marks));
  gtk_menu_button_set_menu_model (button, G_MENU_MODEL (menu));
}

/* System memory comes first, so that a leak there is not lost among textures. */
static void
list_heaps (GtkWidget *menu, const TlSnapshot *snapshot)
{
  for (guint32 name = 0, next; name != G_MAXUINT32; name = next)
    {
      next = G_MAXUINT32;
      for (guint i = 0; i < snapshot->counters->len; i++)
        {
          const TlCounterView *counter = &g_array_index (snapshot->counters, TlCounterView, i);

          if (counter->kind == TL_COUNTER_ROOT_HEAP && counter->name > name)
            next = MIN (next, counter->name);
        }
      if (next != G_MAXUINT32)
        tl_choice_menu_add (menu, tl_trace_get_name (snapshot->trace, next),
                            tl_trace_get_name (snapshot->trace, next));
    }
  if (snapshot->is_complete)
    tl_choice_menu_add (menu, _ ("All Heaps"), NULL);
  gtk_widget_set_visible (menu, g_list_model_get_n_items (gtk_drop_down_get_model (GTK_DROP_DOWN (menu)))
                                    > (snapshot->is_complete ? 2 : 1));
}

static void
on_rule_chosen (TlLifetimeBar *self, GParamSpec *spec, GtkDropDown *menu)
{
  tl_selection_set_rule (self->selection, &tl_lifetime_rules[gtk_drop_down_get_selected (menu)]);
}

static void
tl_lifetime_bar_finalize (GObject *object)
{
  g_object_unref (TL_LIFETIME_BAR (object)->selection);
  G_OBJECT_CLASS (tl_lifetime_bar_parent_class)->finalize (object);
}

static void
tl_lifetime_bar_class_init (TlLifetimeBarClass *class)
{
  G_OBJECT_CLASS (class)->finalize = tl_lifetime_bar_finalize;
  gtk_widget_class_install_action (GTK_WIDGET_CLASS (class), "lifetime.set-marker", "(ux)", on_set_marker);
}

static void
tl_lifetime_bar_init (TlLifetimeBar *self)
{
  GtkWidget *rules = tl_choice_menu_new (_ ("Lifetime"), NULL);

  for (const TlLifetimeRule *rule = tl_lifetime_rules; rule->name != NULL; rule++)
    tl_choice_menu_add (rules, _ (rule->title), rule->name);
  g_signal_connect_object (rules, "notify::selected", G_CALLBACK (on_rule_chosen), self, G_CONNECT_SWAPPED);
  gtk_box_append (GTK_BOX (self), rules);

  for (guint i = 0; i < TL_N_MARKERS; i++)
    {
      g_autofree char *help =
          g_strdup_printf (_ ("Move marker %c. On the timeline, drag it or press %u."), 'A' + i, i + 1);

      self->markers[i] = g_object_new (GTK_TYPE_MENU_BUTTON, "tooltip-text", help, NULL);
      gtk_menu_button_set_create_popup_func (self->markers[i], on_menu_wanted, GUINT_TO_POINTER (i), NULL);
      gtk_box_append (GTK_BOX (self), GTK_WIDGET (self->markers[i]));
    }
  self->meaning = g_object_new (GTK_TYPE_LABEL, "xalign", 0.0, "hexpand", TRUE, "ellipsize",
                                PANGO_ELLIPSIZE_END, "margin-start", 6, NULL);
  gtk_widget_add_css_class (GTK_WIDGET (self->meaning), "location");
  gtk_box_append (GTK_BOX (self), GTK_WIDGET (self->meaning));
}

GtkWidget *
tl_lifetime_bar_new (TlSelection *selection)
{
  TlLifetimeBar *self = g_object_new (TL_TYPE_LIFETIME_BAR, "spacing", 6, NULL);
  GtkWidget *heaps = tl_shared_option_menu_new (selection, TL_OPTION_HEAP, _ ("Heap"), NULL);

  self->selection = g_object_ref (selection);
  tl_choice_menu_follow (heaps, selection, list_heaps);
  gtk_box_prepend (GTK_BOX (self), heaps);
  g_signal_connect_object (selection, "options-changed", G_CALLBACK (update), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (tl_selection_get_document (selection), "changed", G_CALLBACK (update), self,
                           G_CONNECT_SWAPPED);
  update (self);
  return GTK_WIDGET (self);
}
