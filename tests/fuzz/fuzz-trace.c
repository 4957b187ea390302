/* Every trace reader, as the loader runs it. Input that opens is asked every report. */

#include "document/tl-loader.h"
#include "tl-fuzz.h"

void
tl_fuzz (const char *path, TlCursor input)
{
  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_autoptr (TlSnapshot) snapshot = tl_load (&(TlLoad){ file }, NULL);
  g_autoptr (GOutputStream) dump = g_memory_output_stream_new_resizable ();

  if (snapshot == NULL)
    return;
  tl_fuzz_ask_everything (snapshot);
  if (g_str_equal (tl_snapshot_get_source (snapshot, 0)->format, "utrace"))
    {
      g_autoptr (TlSnapshot) dumped = tl_load (&(TlLoad){ file, .dump = dump }, NULL);

      g_assert_nonnull (dumped);
    }
}
