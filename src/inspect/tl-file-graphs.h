/* Graphs of file activity over time. */

#pragma once

#include "model/tl-files.h"

G_BEGIN_DECLS

typedef enum
{
  TL_FILE_GRAPH_READING, /* bytes a second, as is the next */
  TL_FILE_GRAPH_WRITING,
  TL_FILE_GRAPH_IN_FLIGHT,
  TL_N_FILE_GRAPHS
} TlFileGraph;

/* The result has no values if there is nothing to show. */
TlCounter *tl_file_graph_new (const TlSnapshot *snapshot, TlFileGraph graph);

G_END_DECLS
