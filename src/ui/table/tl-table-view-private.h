#pragma once

#include "table/tl-printer.h"
#include "ui/table/tl-blank-model.h"
#include "ui/table/tl-table-view.h"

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
  GtkLabel *notice;
  GtkLabel *remark;
  gboolean shows_remarks;
  GtkWidget *menu;
};

/* tl-table-columns.c */
void tl_table_view_add_columns (TlTableView *self);
void tl_table_view_fill_cells (TlTableView *self);

/* tl-table-actions.c */
void tl_table_view_add_actions (TlTableView *self, GtkBox *controls);
