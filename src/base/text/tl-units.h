/* Numbers with their units. Formatting follows LC_NUMERIC, which only the window sets; parsing never does. */

#pragma once

#include <glib.h>

/* From now on, narrow spaces group the digits of counts in a locale that has no separator. */
void tl_format_always_group_digits (void);

char *tl_format_count (guint64 count);
char *tl_format_bytes (guint64 bytes);

/* Three or four significant digits, such as "16.7 ms". */
char *tl_format_duration (gint64 ns);

/* A moment, with as many decimals as tell apart moments @step nanoseconds apart. */
char *tl_format_time (gint64 ns, gint64 step);

/* Reads "1.5s", "20ms", "3us" or "40ns". */
gboolean tl_parse_duration (const char *text, gint64 *ns, GError **error);

/* Reads "4096", "64K", "128M" or "2GiB". Multiples are of 1024. */
gboolean tl_parse_bytes (const char *text, guint64 *bytes, GError **error);
