/* Call frame information, as the unwind worker reads it. */

#include "symbols/unwinder/tl-call-frames.h"
#include "tl-fuzz.h"

void
tl_fuzz (const char *path, TlCursor input)
{
  TlCallFrames *frames = tl_call_frames_open (path);

  for (guint64 offset = 0; offset < 4096; offset += 7)
    {
      TlUnwindRule rule = { 0 };

      tl_call_frames_find_rule (frames, offset, &rule);
      g_assert_cmpuint (rule.n_values, <=, TL_MAX_SAVED_REGISTERS);
    }
  tl_call_frames_free (frames);
}
