#pragma once

#include "table/tl-printer.h"
#include "ui/table/tl-blank-model.h"
#include "ui/table/tl-table-view.h"

#define TL_TABLE_INDENT 14
#define TL_DEEPEST_INDENT 40

struct _TlTableView
{
  AdwBin parent_instance;

  TlLiveReport *live;
  TlTable *table; /* the one that is shown */
  TlBlankModel *model;
  GtkSelectionModel *rows;
  GHashTable *cells; /* the GtkListItems that are bound, to their column's spec */
  gboolean is_selecting;
  gboolean wants_to_follow;
  TlFormat export_format;

  GtkColumnView *view;
  GtkBox *box;
  GtkEditable *filter; /* NULL until it is needed, in a table without controls */
  GtkWidget *totals;
  GHashTable *short_names; /* of the names that need more than shortening to differ */
  guint sizing;
  GtkLabel *notice;
  GtkLabel *remark;
  gboolean shows_remarks;
};

/* tl-table-columns.c */
typedef struct
{
  const TlColumnSpec *spec;
  guint index;        /* in the schema */
  gboolean is_hidden; /* these two are the user's doing */
  gboolean is_resized;
  int width; /* as last fitted */
} TlShownColumn;

/* @names ends with NULL. If it is NULL itself, all but the minor columns are added. */
void tl_table_view_add_columns (TlTableView *self, const char *const *names);
TlShownColumn *tl_column_get_shown (gpointer column);

/* Returns the view's column for one of the schema, or NULL if that has not been added. */
GtkColumnViewColumn *tl_table_view_find_column (TlTableView *self, guint index);
void tl_table_view_show_column (TlTableView *self, guint index, gboolean is_shown);
char *tl_table_view_dup_cell (TlTableView *self, guint32 position, guint index);
void tl_table_view_fill_cells (TlTableView *self);

/* tl-table-widths.c */
GtkWidget *tl_table_view_make_totals (TlTableView *self);
void tl_table_view_fit_columns (TlTableView *self);

/* tl-table-actions.c */
void tl_table_view_add_actions (TlTableView *self, GtkBox *controls);
