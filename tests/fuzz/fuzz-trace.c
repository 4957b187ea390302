/* Every trace reader, as the loader runs it. Input that opens is asked every report, and some of what the
 * window asks, and is packed. */

#include "document/tl-loader.h"
#include "export/tl-export-private.h"
#include "inspect/tl-derived-tracks.h"
#include "inspect/tl-details.h"
#include "readers/pack/tl-pack.h"
#include "readers/tl-folder.h"
#include "tl-fuzz.h"

#define MOST_DESCRIBED_TRACKS 64

static void
inspect (TlSnapshot *snapshot)
{

  tl_derived_tracks_free (tl_derived_tracks_new (snapshot, NULL));
  tl_details_free (tl_details_new_for_trace (snapshot));
  for (guint32 track = 0; track < MIN (snapshot->tracks->len, MOST_DESCRIBED_TRACKS); track++)
    if (tl_snapshot_get_track (snapshot, track)->n_lanes > 0
        && tl_lane_view_get_size (tl_snapshot_get_track (snapshot, track)->lanes) > 0)
      tl_details_free (tl_details_new ((TlSubject){ TL_SUBJECT_SLICE, 0, track }, snapshot, NULL));
}

static gboolean
pack (TlRun *run, gpointer unused, GError **error)
{
  g_autoptr (GOutputStream) output = g_memory_output_stream_new_resizable ();
  g_autoptr (GArray) marks = tl_exported_marks_new ();

  return tl_export_pack (&(TlExport){ .marks = marks }, run, output, error);
}

static void
pack_second_half (TlSnapshot *snapshot)
{
  g_autoptr (TlQuery) query = tl_query_new ();

  query->range.from = snapshot->first / 2 + snapshot->last / 2;
  tl_query_run (query, snapshot, NULL, pack, NULL, NULL);
}

void
tl_fuzz (const char *path, TlCursor input)
{
  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_autoptr (TlSnapshot) snapshot = tl_load (&(TlLoad){ file }, NULL);
  g_autoptr (GOutputStream) dump = g_memory_output_stream_new_resizable ();

  if (snapshot == NULL)
    return;
  tl_fuzz_ask_everything (snapshot);
  inspect (snapshot);
  pack_second_half (snapshot);

  /* A packed file keeps the name of the format that it came from. */
  if (g_str_equal (tl_snapshot_get_source (snapshot, 0)->format, "utrace")
      && tl_reader_find_for_file (file, NULL) != &tl_pack_reader)
    {
      g_autoptr (TlSnapshot) dumped = tl_load (&(TlLoad){ file, .dump = dump }, NULL);

      g_assert_nonnull (dumped);
    }
}
