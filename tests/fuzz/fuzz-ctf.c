/* The messages of the CTF worker, and the dialects that make a trace of them. */

#include "readers/ctf/tl-ctf.h"
#include "tl-fuzz.h"

void
tl_fuzz (const char *path, TlCursor input)
{
  g_autoptr (GInputStream) messages =
      g_memory_input_stream_new_from_data (input.at, (gssize) tl_cursor_left (&input), NULL);
  g_autoptr (TlTrace) trace = tl_trace_new ();
  g_autoptr (TlSnapshot) snapshot = NULL;

  if (!tl_ctf_read_messages (&(TlReading){ messages, .trace = trace }, NULL))
    return;
  trace->is_complete = TRUE;
  snapshot = tl_snapshot_new (trace);
  tl_fuzz_ask_everything (snapshot);
}
