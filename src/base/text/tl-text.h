/* Getting text out of traces, and into places where it must stay inert. */

#pragma once

#include "base/text/tl-cursor.h"

/* Decodes UTF-8, UTF-16LE or UTF-32LE, by @unit size, without trailing NULs. The result is valid UTF-8. */
char *tl_text_decode (TlCursor bytes, gsize unit);
char *tl_text_from_bytes_as_hex (const guint8 *bytes, gsize size);

/* What follows the last slash of either kind. */
const char *tl_text_get_basename (const char *path);

/* A copy in which letter case makes no difference. */
char *tl_text_fold (const char *text);

/* The columns that @text takes on a terminal. */
gsize tl_text_get_width (const char *text);

/* One line, with control characters and invalid bytes spelled out. */
void tl_text_append_printable (GString *out, const char *text);
char *tl_text_dup_printable (const char *text);

/* The same for valid UTF-8, cut after @n_characters. NULL is empty. */
char *tl_text_dup_excerpt (const char *text, gsize n_characters);

/* A quoted JSON string, or null. */
void tl_text_append_json (GString *out, const char *text);

/* A CSV field that no spreadsheet takes for a formula. */
void tl_text_append_csv (GString *out, const char *text);

/* One word for a shell, in quotes if it needs them. */
void tl_text_append_shell_word (GString *out, const char *text);

/* Several times faster than printf(), for output of millions of numbers. */
void tl_text_append_uint (GString *out, guint64 value);

/* The shortest decimal form that reads back as @value, in no locale. */
void tl_text_append_double (GString *out, double value);
void tl_text_append_json_double (GString *out, double value);
