/* Turns the bytes of a .utrace into typed events, in the order in which they happened. */

#pragma once

#include "readers/tl-reader.h"
#include "readers/utrace/wire/tl-utrace-delivery.h"

/* Reads @reading to its end. @between_reads may be NULL, and may fail. */
gboolean tl_utrace_decode (TlReading *reading, TlUtraceSink *sink,
                           gboolean (*between_reads) (TlUtraceSink *sink, GError **error), GError **error);
