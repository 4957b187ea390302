/* tracelathe-unwind-worker: reads call frame information with libdw. It is a program apart from the symbol
 * worker, because libdw and libdwarf have functions of the same names. */

#include <gio/gunixinputstream.h>
#include <gio/gunixoutputstream.h>
#include <unistd.h>

#include "base/system/tl-subprocess.h"
#include "symbols/tl-protocol.h"
#include "symbols/unwinder/tl-call-frames.h"

static GVariant *
answer (GHashTable *binaries, GVariant *request)
{
  g_autoptr (GVariant) list = NULL;
  g_autofree TlUnwindRule *rules = NULL;
  const guint64 *offsets;
  TlCallFrames *frames;
  const char *path;
  gsize count;

  g_variant_get (request, "(^&ay@at)", &path, &list);
  offsets = g_variant_get_fixed_array (list, &count, sizeof *offsets);
  if ((frames = g_hash_table_lookup (binaries, path)) == NULL)
    {
      g_hash_table_insert (binaries, g_strdup (path), frames = tl_call_frames_open (path));
      tl_call_frames_limit_memory (frames);
    }
  rules = g_new0 (TlUnwindRule, count);
  for (gsize i = 0; i < count; i++)
    tl_call_frames_find_rule (frames, offsets[i], &rules[i]);
  return g_variant_new_fixed_array (G_VARIANT_TYPE_BYTE, rules, count * sizeof *rules, 1);
}

int
main (int argc, char **argv)
{
  g_autoptr (GInputStream) requests = g_unix_input_stream_new (STDIN_FILENO, FALSE);
  g_autoptr (GOutputStream) replies = g_unix_output_stream_new (STDOUT_FILENO, FALSE);
  g_autoptr (GHashTable) binaries =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) tl_call_frames_free);

  for (;;)
    {
      g_autoptr (GVariant) request = tl_message_receive (requests, NULL, NULL);

      if (request == NULL)
        return EXIT_SUCCESS;
      tl_subprocess_begin_step ();
      if (!tl_message_send (replies, answer (binaries, request), NULL, NULL))
        return EXIT_FAILURE;
    }
}
