/* Work on immutable things, done off the main thread. Each call keeps its arguments alive. */

#pragma once

#include "inspect/tl-derived-tracks.h"
#include "inspect/tl-search.h"
#include "query/tl-report.h"
#include "table/tl-arrange.h"
#include "table/tl-printer.h"

G_BEGIN_DECLS

/* More rows than this are cut from a listing in time order, which a range brings within reach. */
#define TL_MAX_LISTED_ROWS 10000000

void tl_report_collect_async (const TlReport *report, TlSnapshot *snapshot, const TlQuery *query,
                              GCancellable *cancellable, GAsyncReadyCallback callback, gpointer user_data);
TlTable *tl_report_collect_finish (GAsyncResult *result, GError **error);

/* Runs the report's `prepare`. There is no result. */
void tl_report_prepare_async (const TlReport *report, TlSnapshot *snapshot, GCancellable *cancellable,
                              GAsyncReadyCallback callback, gpointer user_data);

void tl_table_arrange_async (TlTable *source, const TlArrangement *arrangement, GCancellable *cancellable,
                             GAsyncReadyCallback callback, gpointer user_data);
TlTable *tl_table_arrange_finish (GAsyncResult *result, GError **error);

/* Replaces @file, but leaves it whole on failure. With a NULL @file, the result has the bytes. */
void tl_table_export_async (TlTable *table, TlFormat format, GFile *file, GCancellable *cancellable,
                            GAsyncReadyCallback callback, gpointer user_data);
void tl_bytes_export_async (GBytes *bytes, GFile *file, GCancellable *cancellable,
                            GAsyncReadyCallback callback, gpointer user_data);
GBytes *tl_export_finish (GAsyncResult *result, GError **error);

void tl_derived_tracks_new_async (TlSnapshot *snapshot, GCancellable *cancellable,
                                  GAsyncReadyCallback callback, gpointer user_data);
TlDerivedTracks *tl_derived_tracks_new_finish (GAsyncResult *result, GError **error);

void tl_matches_new_async (TlSnapshot *snapshot, const char *text, TlSearchMode mode,
                           GCancellable *cancellable, GAsyncReadyCallback callback, gpointer user_data);
TlMatches *tl_matches_new_finish (GAsyncResult *result, GError **error);

void tl_matches_step_async (TlMatches *matches, TlSubject from, TlTime time, gboolean backwards,
                            GCancellable *cancellable, GAsyncReadyCallback callback, gpointer user_data);
gboolean tl_matches_step_finish (GAsyncResult *result, TlMatch *match, GError **error);

G_END_DECLS
