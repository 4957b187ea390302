/* Draws any call tree with its roots at the top, whatever its weights measure. */

#pragma once

#include "reports/calls/tl-call-tree.h"
#include "ui/draw/tl-drawing.h"

G_BEGIN_DECLS

/* It emits "node-selected", with the TlCallNode. */
#define TL_TYPE_FLAME_GRAPH (tl_flame_graph_get_type ())
G_DECLARE_FINAL_TYPE (TlFlameGraph, tl_flame_graph, TL, FLAME_GRAPH, TlDrawing)

/* @scroll is kept to the height of the tree. */
GtkWidget *tl_flame_graph_new (GtkAdjustment *scroll);

/* Takes a `call-tree` table, or NULL. The zoom stays on the same path, as far as the new tree has it. */
void tl_flame_graph_set_table (TlFlameGraph *self, TlTable *table);

/* Mutes the nodes whose names do not contain @text, and says how much the others weigh. */
void tl_flame_graph_set_highlight (TlFlameGraph *self, const char *text);

/* The node lasts until the table is replaced. It may be NULL. */
const TlCallNode *tl_flame_graph_get_selected (TlFlameGraph *self);
void tl_flame_graph_focus_selected (TlFlameGraph *self);

G_END_DECLS
