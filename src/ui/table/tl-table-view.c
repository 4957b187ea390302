/* The table's rows, and how they are tied to the window's selection. */

#include <glib/gi18n.h>

#include "base/text/tl-units.h"
#include "ui/table/tl-table-view-private.h"
#include "ui/widgets/tl-widgets.h"

/* A longer table is not searched for the row that was selected before. */
#define LONGEST_SEARCHED 20000
#define CONTEXT_ROWS 2

G_DEFINE_FINAL_TYPE (TlTableView, tl_table_view, ADW_TYPE_BIN)

TlLiveReport *
tl_table_view_get_live_report (gpointer self)
{
  return TL_TABLE_VIEW (self)->live;
}

static TlSelection *
get_selection (TlTableView *self)
{
  return tl_live_report_get_selection (self->live);
}

static guint
get_only_selected (TlTableView *self)
{
  g_autoptr (GtkBitset) selected = gtk_selection_model_get_selection (self->rows);

  return gtk_bitset_get_size (selected) == 1 ? gtk_bitset_get_minimum (selected) : GTK_INVALID_LIST_POSITION;
}

static void
mark_row (TlTableView *self, guint position)
{
  self->is_selecting = TRUE;
  if (position < g_list_model_get_n_items (G_LIST_MODEL (self->model)))
    gtk_selection_model_select_item (self->rows, position, TRUE);
  else
    gtk_selection_model_unselect_all (self->rows);
  self->is_selecting = FALSE;
}

/* Keeps a few rows beyond @position in view too. */
static void
scroll_to (TlTableView *self, guint position)
{
  GtkAdjustment *scroll = gtk_scrollable_get_vadjustment (GTK_SCROLLABLE (self->view));
  guint n_rows = tl_table_get_n_rows (self->table);
  double middle = (gtk_adjustment_get_value (scroll) + gtk_adjustment_get_page_size (scroll) / 2)
                  / MAX (gtk_adjustment_get_upper (scroll), 1) * n_rows;

  position =
      position > middle ? MIN (position + CONTEXT_ROWS, n_rows - 1) : position - MIN (position, CONTEXT_ROWS);
  /* GTK 4.8 has this only as an action of the list inside. */
  gtk_widget_activate_action (gtk_widget_get_last_child (GTK_WIDGET (self->view)), "list.scroll-to-item", "u",
                              position);
}

/* The first row of a listing that is not earlier than @time, or -1 if it is not in order of time. */
static gint64
find_time (TlTableView *self, TlTime time)
{
  const TlSchema *schema = self->table->schema;
  int column = MAX (tl_schema_find_column (schema, "start_ns"), tl_schema_find_column (schema, "time_ns"));
  guint32 low = 0, high = tl_table_get_n_rows (self->table);
  g_auto (TlRow) row = { 0 };

  if (column < 0 || !tl_live_report_get_report (self->live)->is_listing
      || tl_live_report_get_arrangement (self->live)->sort_column >= 0)
    return -1;

  while (low < high)
    {
      tl_table_get_row (self->table, low + (high - low) / 2, &row);
      if (row.cells[column].integer < time - self->table->snapshot->origin)
        low += (high - low) / 2 + 1;
      else
        high = low + (high - low) / 2;
    }
  return low;
}

/* In a table of names, such as the timers, the row that is called @name. */
static guint
find_name (TlTableView *self, const char *name)
{
  int column = tl_schema_find_flag (self->table->schema, TL_COLUMN_NAME);
  g_auto (TlRow) row = { 0 };

  if (name == NULL || column < 0 || !(self->table->schema->columns[column].flags & TL_COLUMN_KEY))
    return GTK_INVALID_LIST_POSITION;

  for (guint i = 0; i < MIN (tl_table_get_n_rows (self->table), LONGEST_SEARCHED); i++)
    {
      tl_table_get_row (self->table, i, &row);
      if (g_strcmp0 (row.cells[column].text, name) == 0)
        return i;
    }
  return GTK_INVALID_LIST_POSITION;
}

/* In a table of functions, the row of the one that @subject is in. */
static guint
find_function (TlTableView *self, TlSubject subject)
{
  const TlSourceFrame *wanted = tl_subject_get_frame (subject, self->table->snapshot);

  for (guint i = 0; wanted != NULL && i < MIN (tl_table_get_n_rows (self->table), LONGEST_SEARCHED); i++)
    {
      const TlSourceFrame *frame =
          tl_subject_get_frame (tl_table_get_subject (self->table, i), self->table->snapshot);

      if (frame != NULL && frame->declaration_line == wanted->declaration_line
          && g_strcmp0 (frame->function, wanted->function) == 0
          && g_strcmp0 (frame->declaration_file, wanted->declaration_file) == 0)
        return i;
    }
  return GTK_INVALID_LIST_POSITION;
}

static guint
find_subject (TlTableView *self, TlSubject subject)
{
  for (guint i = 0; !tl_live_report_get_report (self->live)->is_listing
                    && i < MIN (tl_table_get_n_rows (self->table), LONGEST_SEARCHED);
       i++)
    if (tl_subject_equal (tl_table_get_subject (self->table, i), subject))
      return i;

  return GTK_INVALID_LIST_POSITION;
}

/* Marks the row of what is selected elsewhere. A listing that has none scrolls to its time. */
static void
follow_subject (TlTableView *self)
{
  const TlSnapshot *snapshot = tl_selection_get_snapshot (get_selection (self));
  TlSubject subject = tl_selection_get_subject (get_selection (self));
  guint found = GTK_INVALID_LIST_POSITION, n_rows;
  TlRange span;
  gint64 first = -1;

  if (self->is_selecting)
    return;
  self->wants_to_follow = self->table == NULL || tl_blank_model_is_growing (self->model)
                          || !gtk_widget_get_mapped (GTK_WIDGET (self));
  if (self->wants_to_follow || (n_rows = tl_table_get_n_rows (self->table)) == 0)
    return;

  if (tl_subject_get_span (subject, snapshot, &span))
    {
      found = find_name (self, tl_subject_get_shared_name (subject, snapshot));
      first = find_time (self, span.from);
    }
  else if (subject.kind == TL_SUBJECT_ADDRESS && tl_live_report_get_report (self->live)->is_sampled
           && subject.id < self->table->snapshot->addresses.len)
    found = find_function (self, subject);
  else if (subject.kind == TL_SUBJECT_MODULE || subject.kind == TL_SUBJECT_METADATA)
    found = find_subject (self, subject);
  for (gint64 i = first; i >= 0 && i < MIN (first + 64, n_rows) && found == GTK_INVALID_LIST_POSITION; i++)
    if (tl_subject_equal (tl_table_get_subject (self->table, i), subject))
      found = i;

  if (found == GTK_INVALID_LIST_POSITION && first < 0)
    return;
  mark_row (self, found);
  scroll_to (self, MIN (found != GTK_INVALID_LIST_POSITION ? found : first, n_rows - 1));
}

static void
follow_if_wanted (TlTableView *self)
{
  if (self->wants_to_follow)
    follow_subject (self);
}

/* Where a row of @old is in the table now: the same row of the same source, or else one of the same name. */
static guint
find_again (TlTableView *self, const TlTable *old, guint position)
{
  int column = tl_schema_find_flag (old->schema, TL_COLUMN_NAME);
  g_auto (TlRow) row = { 0 };

  for (guint i = 0;
       old->source == self->table->source && i < MIN (tl_table_get_n_rows (self->table), LONGEST_SEARCHED);
       i++)
    if (tl_table_get_source_row (self->table, i) == tl_table_get_source_row (old, position))
      return i;

  tl_table_get_row (old, position, &row);
  return find_name (self, column >= 0 ? row.cells[column].text : NULL);
}

static void
update_notice (TlTableView *self)
{
  guint32 n_rows = tl_live_report_get_n_rows (self->live);
  g_autofree char *count = tl_format_count (n_rows);
  g_autofree char *text = NULL;

  if (tl_live_report_get_error (self->live) != NULL)
    text = tl_sentence_from_error (tl_live_report_get_error (self->live));
  else if (self->table == NULL)
    text = g_strdup (_ ("Working…"));
  else if (n_rows == 0)
    text = g_strdup (
        tl_live_report_get_arrangement (self->live)->filter != NULL       ? _ ("No rows match the filter")
        : tl_range_is_all (tl_selection_get_range (get_selection (self))) ? _ ("None")
                                                                          : _ ("None in the selected range"));
  else if (self->table->is_cut || self->table->n_matching > n_rows)
    text = g_strdup_printf (_ ("These are the first %s rows. Select a range to see others."), count);

  gtk_label_set_text (self->notice, text != NULL ? text : "");
  gtk_widget_set_visible (GTK_WIDGET (self->notice), text != NULL);
  if (self->table == NULL)
    gtk_widget_set_visible (self->totals, FALSE);
}

static void
update_remark (TlTableView *self)
{
  g_autofree char *text = tl_live_report_dup_remark (self->live);

  gtk_label_set_text (self->remark, text != NULL ? text : "");
  gtk_widget_set_tooltip_text (GTK_WIDGET (self->remark), text);
  gtk_widget_set_visible (GTK_WIDGET (self->remark), text != NULL && self->shows_remarks);
}

static void
on_answered (TlTableView *self)
{
  g_autoptr (TlTable) old = g_steal_pointer (&self->table);
  TlTable *table = tl_live_report_get_table (self->live);
  guint selected = get_only_selected (self);

  self->table = table != NULL ? tl_table_ref (table) : NULL;
  mark_row (self, GTK_INVALID_LIST_POSITION);
  tl_table_view_fill_cells (self);
  tl_blank_model_set_size (self->model, tl_live_report_get_n_rows (self->live));
  if (table != NULL && old != NULL && selected != GTK_INVALID_LIST_POSITION)
    mark_row (self, find_again (self, old, selected));
  update_notice (self);
  update_remark (self);

  self->wants_to_follow |= tl_selection_get_subject (get_selection (self)).kind == TL_SUBJECT_MODULE;
  self->wants_to_follow |= table != NULL && old != NULL && old->snapshot == table->snapshot
                           && old->source != table->source
                           && tl_live_report_get_report (self->live)->is_listing;
  follow_if_wanted (self);
}

static void
on_rows_selected (TlTableView *self)
{
  guint position = get_only_selected (self);

  if (self->is_selecting || position == GTK_INVALID_LIST_POSITION)
    return;
  self->is_selecting = TRUE;
  tl_selection_set_row (get_selection (self), self->table, position);
  self->is_selecting = FALSE;
}

static void
on_row_activated (TlTableView *self, guint position)
{
  self->is_selecting = TRUE;
  tl_selection_go_to_row (get_selection (self), self->table, position);
  self->is_selecting = FALSE;
}

static gboolean
on_key (TlTableView *self, guint key, guint code, GdkModifierType modifiers)
{
  guint position = get_only_selected (self);

  if ((key != GDK_KEY_Left && key != GDK_KEY_Right) || modifiers & GDK_ALT_MASK
      || position == GTK_INVALID_LIST_POSITION || self->table->folds == NULL)
    return FALSE;

  if (self->table->folds[position]
      == (key
                  == (gtk_widget_get_direction (GTK_WIDGET (self)) == GTK_TEXT_DIR_RTL ? GDK_KEY_Right
                                                                                       : GDK_KEY_Left)
              ? TL_FOLD_OPEN
              : TL_FOLD_CLOSED))
    tl_live_report_toggle_fold (self->live, position);
  return TRUE;
}

static void
tl_table_view_finalize (GObject *object)
{
  TlTableView *self = TL_TABLE_VIEW (object);

  g_clear_pointer (&self->table, tl_table_unref);
  g_object_unref (self->rows);
  g_hash_table_unref (self->cells);
  g_clear_pointer (&self->short_names, g_hash_table_unref);
  G_OBJECT_CLASS (tl_table_view_parent_class)->finalize (object);
}

static void
tl_table_view_class_init (TlTableViewClass *class)
{
  G_OBJECT_CLASS (class)->finalize = tl_table_view_finalize;
}

static void
tl_table_view_init (TlTableView *self)
{
  GtkEventController *keys = gtk_event_controller_key_new ();
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_VERTICAL, 0);

  self->model = g_object_new (TL_TYPE_BLANK_MODEL, NULL);
  self->rows = GTK_SELECTION_MODEL (gtk_multi_selection_new (G_LIST_MODEL (self->model)));
  self->cells = g_hash_table_new (NULL, NULL);
  self->short_names = g_hash_table_new (NULL, NULL);
  self->wants_to_follow = TRUE;
  self->view = g_object_new (GTK_TYPE_COLUMN_VIEW, "model", self->rows, "reorderable", FALSE, NULL);
  self->notice = g_object_new (GTK_TYPE_LABEL, "label", _ ("Working…"), "wrap", TRUE, NULL);
  self->remark = GTK_LABEL (tl_remark_label_new ());

  gtk_widget_add_css_class (GTK_WIDGET (self->view), "data-table");
  gtk_widget_add_css_class (GTK_WIDGET (self->notice), "notice");
  gtk_box_append (GTK_BOX (box),
                  g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", self->view, "vexpand", TRUE, NULL));
  self->box = GTK_BOX (box);
  gtk_widget_add_css_class (box, "table-view");
  self->totals = tl_table_view_make_totals (self);
  gtk_box_append (GTK_BOX (box), self->totals);
  gtk_box_append (GTK_BOX (box), GTK_WIDGET (self->notice));
  gtk_box_append (GTK_BOX (box), GTK_WIDGET (self->remark));
  adw_bin_set_child (ADW_BIN (self), box);

  g_signal_connect_swapped (keys, "key-pressed", G_CALLBACK (on_key), self);
  gtk_event_controller_set_propagation_phase (keys, GTK_PHASE_CAPTURE);
  gtk_widget_add_controller (GTK_WIDGET (self->view), keys);
  g_signal_connect_object (self->rows, "selection-changed", G_CALLBACK (on_rows_selected), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (self->view, "activate", G_CALLBACK (on_row_activated), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (self->rows, "items-changed", G_CALLBACK (follow_if_wanted), self,
                           G_CONNECT_SWAPPED | G_CONNECT_AFTER);
  g_signal_connect (self, "map", G_CALLBACK (follow_if_wanted), NULL);
}

static GtkWidget *
set_up (TlTableView *self, TlSelection *selection, GtkBox *controls, const char *const *columns)
{
  /* A table beside the main one would only repeat them. */
  self->shows_remarks = controls != NULL;

  if (tl_schema_find_flag (&tl_live_report_get_report (self->live)->schema, TL_COLUMN_DEPTH) >= 0)
    tl_live_report_use_outline (self->live);

  tl_live_report_measure_rows (self->live);
  tl_table_view_add_columns (self, columns);
  tl_table_view_add_actions (self, controls);
  tl_widget_set_accessible_name (self->view, _ (tl_live_report_get_report (self->live)->summary));
  g_signal_connect_object (selection, "subject-changed", G_CALLBACK (follow_subject), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (selection, "options-changed", G_CALLBACK (update_remark), self, G_CONNECT_SWAPPED);
  return GTK_WIDGET (self);
}

GtkWidget *
tl_table_view_new_with_columns (TlSelection *selection, const char *report, GtkBox *controls,
                                const char *const *columns)
{
  TlTableView *self = g_object_new (TL_TYPE_TABLE_VIEW, "name", report, "hexpand", TRUE, NULL);

  self->live = tl_live_report_attach (self, selection, report, G_CALLBACK (on_answered));
  return set_up (self, selection, controls, columns);
}

GtkWidget *
tl_table_view_new_for_result (TlSelection *selection, TlTable *result, GtkBox *controls)
{
  TlTableView *self = g_object_new (TL_TYPE_TABLE_VIEW, "name", "query-result", "hexpand", TRUE, NULL);

  self->live = tl_live_report_attach_result (self, selection, result, G_CALLBACK (on_answered));
  return set_up (self, selection, controls, NULL);
}

GtkWidget *
tl_table_view_new (TlSelection *selection, const char *report, GtkBox *controls)
{
  return tl_table_view_new_with_columns (selection, report, controls, NULL);
}

void
tl_table_view_show_remarks (gpointer self)
{
  TL_TABLE_VIEW (self)->shows_remarks = TRUE;
  g_object_set (TL_TABLE_VIEW (self)->remark, "wrap", TRUE, "lines", 2, NULL);
}

GtkSelectionModel *
tl_table_view_get_rows (gpointer self)
{
  return TL_TABLE_VIEW (self)->rows;
}
