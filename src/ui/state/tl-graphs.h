/* The graphs that the user has added: timers per frame, and counters. It emits "changed", and "added" with a
 * slot. */

#pragma once

#include "document/tl-document.h"

G_BEGIN_DECLS

/* Graphs in one slot are overlaid. Every slot but the overview's is a track. */
#define TL_OVERVIEW_SLOT 0
#define TL_MAX_OVERLAID 4

typedef struct
{
  TlReferenceKind kind; /* a timer or a counter */
  char *name;
  guint slot;

  /* These are a timer's, and NULL until its report has run. */
  TlTable *table; /* of `timer-series` */
  TlCounter *series;
  guint serial; /* of the snapshot that was last asked */
} TlGraph;

#define TL_TYPE_GRAPHS (tl_graphs_get_type ())
G_DECLARE_FINAL_TYPE (TlGraphs, tl_graphs, TL, GRAPHS, GObject)

TlGraphs *tl_graphs_new (TlDocument *document);

/* TlGraph. The array lives as long as @self. */
const GArray *tl_graphs_get_list (TlGraphs *self);

/* The slot of the latest track, or TL_OVERVIEW_SLOT if there is none. */
guint tl_graphs_get_last_slot (TlGraphs *self);

/* A full slot drops its oldest graph. */
void tl_graphs_add (TlGraphs *self, TlReferenceKind kind, const char *name, guint slot);

/* Gives the graph a track, unless one has it already. */
void tl_graphs_add_track (TlGraphs *self, TlReferenceKind kind, const char *name);
void tl_graphs_clear_slot (TlGraphs *self, guint slot);

/* Fills @graphs with those of @slot, and returns their number. @list may be NULL. */
guint tl_graphs_find (const GArray *list, guint slot, const TlGraph *graphs[TL_MAX_OVERLAID]);

/* The result has no values while they are unknown. */
TlCounterView tl_graph_get_values (const TlGraph *self, const TlSnapshot *snapshot, TlUnit *unit);

G_END_DECLS
