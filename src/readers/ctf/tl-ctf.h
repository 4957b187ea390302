/* Common Trace Format folders, which are known by their file "metadata". */

#pragma once

#include "readers/tl-reader.h"

G_BEGIN_DECLS

extern const TlReader tl_ctf_reader;

/* Reads a stream of what the worker would write, so that a fuzzer need not start one. */
gboolean tl_ctf_read_messages (TlReading *reading, GError **error);

G_END_DECLS
