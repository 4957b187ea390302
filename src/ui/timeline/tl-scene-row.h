/* The rows that a trace offers the timeline, before the user's choices. */

#pragma once

#include "inspect/tl-derived-tracks.h"
#include "table/tl-column.h"
#include "ui/state/tl-graphs.h"

G_BEGIN_DECLS

typedef enum
{
  TL_ROW_GROUP,
  TL_ROW_LANES,
  TL_ROW_LOG,
  TL_ROW_GRAPH
} TlSceneRowKind;

/* Names a row in every snapshot. 0 is none. */
typedef guint64 TlRowKey;

/* The last group, which holds the rows that have nothing in view. */
#define TL_EMPTY_ROWS_KEY ((TlRowKey) 15)

typedef struct
{
  TlSceneRowKind kind;
  TlRowKey key;
  TlRowKey group;
  const char *name;
  const char *detail; /* shown dimmed after the name, such as a command line; or NULL */
  guint32 process;    /* of the group that stands for one, or 0 */
  const char *path;   /* of the file that it shows, or NULL */
  int thread;         /* whose scopes it shows, or -1 */

  int track; /* in the snapshot, or -1 if the lanes are not the model's */
  TlTrackView contents;
  TlLaneView failures;
  int gaps; /* a track, or -1 */
  TlCounterView counter;
  TlUnit unit;
  guint slot;        /* of the graphs that the user added, or 0 */
  guint stack_depth; /* of the samples that it shows. It expands into a flame chart of so many lanes */
  guint n_members;
  gboolean is_annex; /* it says more about the thread above it */

  /* These start as defaults, which the scene overrides. */
  gboolean is_collapsed;
  gboolean is_pinned;
  guint n_lanes; /* those shown */

  /* These are the scene's alone. */
  int lane_height;
  guint n_lanes_in_view; /* down to the deepest that has a slice there */
  gboolean is_guest;     /* it is shown for the selection's sake */
  gboolean is_empty;     /* it has nothing in view, and is folded away */
  guint64 rank;
  guint64 group_rank;
  int y;
  int height;
} TlSceneRow;

/* Replaces the contents of @rows. A group comes before its members. @derived_tracks and @graphs may be NULL.
 */
void tl_scene_rows_list (GArray *rows, const TlSnapshot *snapshot, const TlDerivedTracks *derived_tracks,
                         const GArray *graphs, gboolean files_by_path);

gboolean tl_scene_row_can_collapse (const TlSceneRow *row);

G_END_DECLS
