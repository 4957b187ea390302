/* The user's settings, which the window and the command line share. */

#pragma once

#include <gio/gio.h>

#include "query/tl-query.h"
#include "symbols/tl-search-path.h"

G_BEGIN_DECLS

#define TL_KEY_SYMBOL_PATHS "symbol-paths"
#define TL_KEY_SOURCE_MAPPINGS "source-mappings"
#define TL_KEY_ENVIRONMENT_SERVERS "use-environment-servers"
#define TL_KEY_SKIP_FRAMES "skip-allocator-frames"
#define TL_KEY_FRAME_FILTER "frame-filter"
#define TL_KEY_RECORDED_PROGRAMS "recorded-programs"
#define TL_KEY_WINDOW_SIZE "window-size"
#define TL_KEY_WINDOW_MAXIMIZED "window-maximized"
#define TL_KEY_PANELS_HEIGHT "panels-height"
#define TL_KEY_DETAILS_WIDTH "details-width"
#define TL_KEY_DETAILS_VISIBLE "details-visible"
#define TL_KEY_OVERVIEW_HEIGHT "overview-height"
#define TL_KEY_EDITOR_COMMAND "editor-command"
#define TL_KEY_COMPACT_TRACKS "compact-tracks"
#define TL_KEY_QUERY_HISTORY "query-history"
#define TL_KEY_TARGET_FRAME_RATE "target-frame-rate"

GSettings *tl_settings_get (void);

TlSearchPaths *tl_settings_dup_saved_paths (void);
void tl_settings_set_saved_paths (const TlSearchPaths *paths);

/* Appends @location, or switches it on if it is there already. */
void tl_settings_save_path (const char *location, gboolean with_subfolders);

/* The saved paths, the environment's and the system's. */
TlSearchPaths *tl_settings_dup_search_paths (void);

/* The patterns in force: none when the filter is switched off. */
GStrv tl_settings_dup_frame_filter (void);
void tl_settings_add_frame_filter (TlQuery *query);

/* A NULL @to removes the mapping. */
void tl_settings_set_source_mapping (const char *from, const char *to);

/* Where a recorded source file may be on this machine, most likely first. */
GStrv tl_settings_map_source (const char *recorded);

/* How long a frame may take at the target frame rate. */
gint64 tl_settings_get_frame_budget (void);

G_END_DECLS
