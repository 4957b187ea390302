/* Unreal Engine traces. Bytes pass through these, in order:
 *
 *   tl-utrace-packets   the header and the packets
 *   tl-utrace-stream    one stream's bytes, framed into records
 *   tl-utrace-decoder   all streams, merged into one order of typed events
 *   tl-utrace-session   events routed to the analyzers, one per subject, which write the model */

#pragma once

#include "readers/tl-reader.h"

extern const TlReader tl_utrace_reader;

gboolean tl_utrace_read (TlReading *reading, GError **error);
gboolean tl_utrace_dump (TlReading *reading, GOutputStream *output, GError **error);
