#include "ui/tl-report-view.h"

#include <glib/gi18n.h>

#include "base/tl-text.h"
#include "base/tl-units.h"
#include "ui/tl-table-model.h"
#include "ui/tl-widgets.h"

#define LONGEST_CELL 400

struct _TlReportView
{
  AdwBin parent_instance;

  TlSelection *selection;
  const TlReport *report;
  TlQuery *query;
  TlArrangement arrangement;
  char *filter;
  GCancellable *running;
  gboolean is_outdated;

  TlTableModel *model;
  GtkLabel *notice;
};

G_DEFINE_FINAL_TYPE (TlReportView, tl_report_view, ADW_TYPE_BIN)

static void update (TlReportView *self);

static void
show_notice (TlReportView *self, const TlTable *table, const GError *error)
{
  g_autofree char *count = table != NULL ? tl_format_count (tl_table_get_n_rows (table)) : NULL;
  g_autofree char *text = NULL;

  if (table == NULL)
    text = g_strdup (error->message);
  else if (tl_table_get_n_rows (table) == 0)
    text = g_strdup (_ ("No rows match the filter and the selected range"));
  else if (table->is_cut || table->n_matching > tl_table_get_n_rows (table))
    text = g_strdup_printf (_ ("These are the first %s rows. Select a range to see others."), count);

  gtk_label_set_text (self->notice, text != NULL ? text : "");
  gtk_widget_set_visible (GTK_WIDGET (self->notice), text != NULL);
}

static void
on_answered (GObject *document, GAsyncResult *result, gpointer data)
{
  g_autoptr (TlReportView) self = data;
  g_autoptr (GError) error = NULL;
  g_autoptr (TlTable) table = tl_document_report_finish (TL_DOCUMENT (document), result, &error);

  g_clear_object (&self->running);
  if (!g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    {
      tl_table_model_set_table (self->model, table);
      show_notice (self, table, error);
    }
  update (self);
}

static void
update (TlReportView *self)
{
  if (!self->is_outdated || self->running != NULL || !gtk_widget_get_mapped (GTK_WIDGET (self)))
    return;

  self->is_outdated = FALSE;
  self->running = g_cancellable_new ();
  self->query->range = tl_selection_get_range (self->selection);
  self->arrangement.filter = self->filter != NULL && *self->filter != '\0' ? self->filter : NULL;
  tl_document_report_async (tl_selection_get_document (self->selection), self->report, self->query,
                            &self->arrangement, self->running, on_answered, g_object_ref (self));
}

/* While the trace grows, an answer that is under way is still worth showing. */
static void
on_data_changed (TlReportView *self)
{
  self->is_outdated = TRUE;
  update (self);
}

static void
on_question_changed (TlReportView *self)
{
  g_cancellable_cancel (self->running);
  on_data_changed (self);
}

static void
on_unmapped (TlReportView *self)
{
  if (self->running != NULL)
    {
      self->is_outdated = TRUE;
      g_cancellable_cancel (self->running);
    }
}

void
tl_report_view_set_filter (TlReportView *self, const char *text)
{
  g_free (self->filter);
  self->filter = g_strdup (text);
  on_question_changed (self);
}

void
tl_report_view_set_option (TlReportView *self, TlOption option, const char *value)
{
  g_clear_pointer (&self->query->values[option], g_strfreev);
  tl_query_add (self->query, option, value);
  on_question_changed (self);
}

/* GTK 4.8 cannot be asked which column sorts. So its sorter is run on two stand-ins, and each column's own
 * sorter notes its number in the first if it is asked before the others. */
static int
note_column (gconstpointer a, gconstpointer b, gpointer column)
{
  g_object_set_data ((GObject *) a, "column", column);
  return -1;
}

static void
on_sorted (TlReportView *self, GtkSorterChange change, GtkSorter *sorter)
{
  g_autoptr (GObject) first = g_object_new (G_TYPE_OBJECT, NULL);
  g_autoptr (GObject) second = g_object_new (G_TYPE_OBJECT, NULL);
  gboolean descending = gtk_sorter_compare (sorter, first, second) == GTK_ORDERING_LARGER;
  const TlColumnSpec *column = g_object_get_data (first, "column");

  self->arrangement.sort_column = column != NULL ? (int) (column - self->report->schema.columns) : -1;
  self->arrangement.descending = descending;
  on_question_changed (self);
}

static void
select_row (TlReportView *self, guint position)
{
  TlTable *table = tl_table_model_get_table (self->model);

  if (table != NULL && position < tl_table_get_n_rows (table))
    tl_selection_set_subject (self->selection, tl_table_get_subject (table, position));
}

static void
on_row_selected (TlReportView *self, guint position, guint n_items, GtkSingleSelection *rows)
{
  select_row (self, gtk_single_selection_get_selected (rows));
}

static void
on_row_activated (TlReportView *self, guint position)
{
  select_row (self, position);
  tl_selection_reveal (self->selection);
}

static void
set_up_cell (GtkListItemFactory *factory, GtkListItem *cell, const TlColumnSpec *column)
{
  gboolean is_numeric = tl_unit_is_numeric (column->unit);
  GtkWidget *label = g_object_new (GTK_TYPE_LABEL, "xalign", is_numeric ? 1.0 : 0.0, "ellipsize",
                                   is_numeric ? PANGO_ELLIPSIZE_NONE : PANGO_ELLIPSIZE_MIDDLE,
                                   "max-width-chars", column->flags & TL_COLUMN_NAME ? 44 : 18, NULL);

  gtk_widget_add_css_class (label, is_numeric ? "numeric" : "text");
  gtk_list_item_set_child (cell, label);
}

static void
bind_cell (GtkListItemFactory *factory, GtkListItem *cell, const TlColumnSpec *column)
{
  const TlColumnSpec *first = g_object_get_data (G_OBJECT (factory), "columns");
  TlCell value = tl_table_item_get_row (gtk_list_item_get_item (cell))->cells[column - first];
  g_autofree char *text = tl_cell_is_text (value) ? tl_text_dup_excerpt (value.text, LONGEST_CELL)
                                                  : tl_cell_to_string (value, column->unit);

  gtk_label_set_text (GTK_LABEL (gtk_list_item_get_child (cell)), text);
}

static void
add_column (TlReportView *self, GtkColumnView *view, const TlColumnSpec *spec)
{
  GtkListItemFactory *factory = gtk_signal_list_item_factory_new ();
  g_autoptr (GtkColumnViewColumn) column = gtk_column_view_column_new (_ (spec->title), factory);
  g_autoptr (GtkSorter) sorter = GTK_SORTER (gtk_custom_sorter_new (note_column, (gpointer) spec, NULL));

  g_object_set_data (G_OBJECT (factory), "columns", (gpointer) self->report->schema.columns);
  g_signal_connect (factory, "setup", G_CALLBACK (set_up_cell), (gpointer) spec);
  g_signal_connect (factory, "bind", G_CALLBACK (bind_cell), (gpointer) spec);
  g_object_set (column, "sorter", sorter, "resizable", TRUE, "expand", (spec->flags & TL_COLUMN_NAME) != 0,
                NULL);
  gtk_column_view_append_column (view, column);
  if (spec - self->report->schema.columns == self->arrangement.sort_column)
    gtk_column_view_sort_by_column (view, column,
                                    self->arrangement.descending ? GTK_SORT_DESCENDING : GTK_SORT_ASCENDING);
}

static void
tl_report_view_finalize (GObject *object)
{
  TlReportView *self = TL_REPORT_VIEW (object);

  g_object_unref (self->selection);
  g_object_unref (self->model);
  tl_query_free (self->query);
  g_free (self->filter);
  G_OBJECT_CLASS (tl_report_view_parent_class)->finalize (object);
}

static void
tl_report_view_class_init (TlReportViewClass *class)
{
  G_OBJECT_CLASS (class)->finalize = tl_report_view_finalize;
}

static void
tl_report_view_init (TlReportView *self)
{
  self->query = tl_query_new ();
  self->model = g_object_new (TL_TYPE_TABLE_MODEL, NULL);
  self->notice = g_object_new (GTK_TYPE_LABEL, "visible", FALSE, "wrap", TRUE, "margin-top", 12,
                               "margin-bottom", 12, NULL);
  self->is_outdated = TRUE;
  gtk_widget_add_css_class (GTK_WIDGET (self->notice), "dim-label");
  g_signal_connect (self, "map", G_CALLBACK (update), NULL);
  g_signal_connect (self, "unmap", G_CALLBACK (on_unmapped), NULL);
}

GtkWidget *
tl_report_view_new (TlSelection *selection, const TlReport *report)
{
  TlReportView *self = g_object_new (TL_TYPE_REPORT_VIEW, "name", report->name, NULL);
  g_autoptr (GtkSingleSelection) rows =
      g_object_new (GTK_TYPE_SINGLE_SELECTION, "autoselect", FALSE, "model", self->model, NULL);
  GtkColumnView *view = g_object_new (GTK_TYPE_COLUMN_VIEW, "model", rows, "reorderable", FALSE, NULL);
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_VERTICAL, 0);

  self->selection = g_object_ref (selection);
  self->report = report;
  tl_report_check (report, self->query, &self->arrangement, NULL);
  for (const TlColumnSpec *column = report->schema.columns; column->name != NULL; column++)
    if (!(column->flags & TL_COLUMN_MINOR))
      add_column (self, view, column);

  gtk_widget_add_css_class (GTK_WIDGET (view), "data-table");
  tl_widget_set_accessible_name (view, _ (report->summary));
  gtk_box_append (GTK_BOX (box),
                  g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", view, "vexpand", TRUE, NULL));
  gtk_box_append (GTK_BOX (box), GTK_WIDGET (self->notice));
  adw_bin_set_child (ADW_BIN (self), box);

  g_signal_connect_object (gtk_column_view_get_sorter (view), "changed", G_CALLBACK (on_sorted), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (rows, "selection-changed", G_CALLBACK (on_row_selected), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (view, "activate", G_CALLBACK (on_row_activated), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (tl_selection_get_document (selection), "changed", G_CALLBACK (on_data_changed),
                           self, G_CONNECT_SWAPPED);
  if (tl_report_takes (report, TL_OPTION_FROM))
    g_signal_connect_object (selection, "range-changed", G_CALLBACK (on_question_changed), self,
                             G_CONNECT_SWAPPED);
  if (report->needs_symbols)
    g_signal_connect_object (tl_selection_get_document (selection), "symbols-changed",
                             G_CALLBACK (on_data_changed), self, G_CONNECT_SWAPPED);
  return GTK_WIDGET (self);
}
