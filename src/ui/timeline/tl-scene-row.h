/* The rows that a trace offers the timeline, before the user's choices. */

#pragma once

#include "inspect/tl-derived-tracks.h"
#include "table/tl-column.h"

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
  guint n_members;

  /* These start as defaults, which the scene overrides. */
  gboolean is_collapsed;
  gboolean is_pinned;
  guint n_lanes; /* those shown */

  /* These are the scene's alone. */
  guint64 rank;
  guint64 group_rank;
  int y;
  int height;
} TlSceneRow;

/* Replaces the contents of @rows. A group comes before its members. @derived_tracks may be NULL. */
void tl_scene_rows_list (GArray *rows, const TlSnapshot *snapshot, const TlDerivedTracks *derived_tracks,
                         gboolean files_by_path);

gboolean tl_scene_row_can_collapse (const TlSceneRow *row);

G_END_DECLS
