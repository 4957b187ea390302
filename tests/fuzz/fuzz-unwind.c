/* Call frame information, as the unwind worker reads it. */

#include "symbols/unwinder/tl-call-frames.h"
#include "tl-fuzz.h"

/* This stands in for the worker's limit on memory, which a sanitized build cannot have. */
const char *__asan_default_options (void); // NOLINT(bugprone-reserved-identifier)

const char *
__asan_default_options (void)
{
  return "allocator_may_return_null=1:max_allocation_size_mb=32";
}

void
tl_fuzz (const char *path, TlCursor input)
{
  TlCallFrames *frames = tl_call_frames_open (path);

  tl_call_frames_limit_memory (frames);
  for (guint64 offset = 0; offset < 4096; offset += 7)
    {
      TlUnwindRule rule = { 0 };

      tl_call_frames_find_rule (frames, offset, &rule);
      g_assert_cmpuint (rule.n_values, <=, TL_MAX_SAVED_REGISTERS);
    }
  tl_call_frames_free (frames);
}
