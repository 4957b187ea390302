#pragma once

#include <gio/gio.h>

/* Writes and empties @buffer, once it is large enough to be worth a system call or when @last is set. */
gboolean tl_output_drain (GOutputStream *stream, GString *buffer, gboolean last, GCancellable *cancellable,
                          GError **error);
