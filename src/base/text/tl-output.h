#pragma once

#include <gio/gio.h>

/* Writes and empties @buffer, once it is large enough to be worth a system call or when @last is set. */
gboolean tl_output_drain (GOutputStream *stream, GString *buffer, gboolean last, GCancellable *cancellable,
                          GError **error);

/* The inverse of tl_cursor_leb(). */
static inline void
tl_output_append_leb (GString *buffer, guint64 value)
{
  for (; value >= 0x80; value >>= 7)
    g_string_append_c (buffer, (char) (value | 0x80));
  g_string_append_c (buffer, (char) value);
}
