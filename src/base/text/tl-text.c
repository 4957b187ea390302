#include "base/text/tl-text.h"

#include <math.h>

#define REPLACEMENT 0xfffd

char *
tl_text_decode (TlCursor bytes, gsize unit)
{
  GString *text;

  bytes.end -= tl_cursor_left (&bytes) % unit;
  while (tl_cursor_more (&bytes) && memcmp (bytes.end - unit, "\0\0\0\0", unit) == 0)
    bytes.end -= unit;

  if (unit == 1)
    return g_utf8_make_valid ((const char *) bytes.at, (gssize) tl_cursor_left (&bytes));

  /* g_utf16_to_utf8() drops the whole string for one lone surrogate, which Windows paths may hold. */
  text = g_string_sized_new (tl_cursor_left (&bytes) / unit);
  while (tl_cursor_more (&bytes))
    {
      gunichar c = tl_cursor_uint (&bytes, unit);
      TlCursor ahead = bytes;
      gunichar low = tl_cursor_u16 (&ahead);

      if (unit == 2 && c >> 10 == 0xd800 >> 10 && low >> 10 == 0xdc00 >> 10)
        {
          c = 0x10000 + ((c & 0x3ff) << 10 | (low & 0x3ff));
          bytes = ahead;
        }
      g_string_append_unichar (text, c != 0 && g_unichar_validate (c) ? c : REPLACEMENT);
    }

  return g_string_free (text, FALSE);
}

char *
tl_text_from_bytes_as_hex (const guint8 *bytes, gsize size)
{
  GString *text = g_string_sized_new (2 * size);

  for (gsize i = 0; i < size; i++)
    g_string_append_printf (text, "%02x", bytes[i]);
  return g_string_free (text, FALSE);
}

const char *
tl_text_get_basename (const char *path)
{
  const char *name = path + strlen (path);

  while (name > path && name[-1] != '/' && name[-1] != '\\')
    name--;
  return name;
}

char *
tl_text_fold (const char *text)
{
  g_autofree char *valid = NULL;

  if (g_str_is_ascii (text))
    return g_ascii_strdown (text, -1);

  valid = g_utf8_make_valid (text, -1);
  return g_utf8_casefold (valid, -1);
}

gsize
tl_text_get_width (const char *text)
{
  gsize width = 0;

  for (; *text != '\0'; width++)
    if ((guchar) *text < 0x80)
      text++;
    else
      {
        gunichar c = g_utf8_get_char (text);

        width += g_unichar_iszerowidth (c) ? -1 : g_unichar_iswide (c);
        text = g_utf8_next_char (text);
      }

  return width;
}

/* Control characters, those that reorder or break the line around them, and two that XML forbids. */
static gboolean
is_active (gunichar c)
{
  return c < 0x20 || (c >= 0x7f && c < 0xa0) || (c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069)
         || c == 0xfffe || c == 0xffff;
}

/* Copies @text, with a backslash escape for each active character but those in @kept, and with @escape
 * before each character in @escaped. */
static void
append_escaped (GString *out, const char *text, const char *kept, const char *escaped, char escape)
{
  const char *run = text;

  while (*text != '\0')
    {
      gunichar c = (guchar) *text;
      const char *next = text + 1;

      if (G_LIKELY (c > '"' && c < 0x7f && c != '\\'))
        {
          text++;
          continue;
        }

      if (c >= 0x80)
        {
          c = g_utf8_get_char_validated (text, -1);
          if ((gint32) c >= 0)
            next = g_utf8_next_char (text);
        }

      if ((gint32) c < 0 || (is_active (c) && strchr (kept, *text) == NULL))
        {
          g_string_append_len (out, run, text - run);
          if (c == '\n' || c == '\t' || c == '\r')
            g_string_append (out, c == '\n' ? "\\n" : c == '\t' ? "\\t" : "\\r");
          else
            g_string_append_printf (out, "\\u%04x", (gint32) c < 0 ? REPLACEMENT : c);
          run = next;
        }
      else if ((c == '"' || c == '\\') && strchr (escaped, *text) != NULL)
        {
          g_string_append_len (out, run, text - run);
          g_string_append_c (out, escape);
          run = text;
        }

      text = next;
    }

  g_string_append_len (out, run, text - run);
}

void
tl_text_append_printable (GString *out, const char *text)
{
  append_escaped (out, text, "", "", 0);
}

char *
tl_text_dup_printable (const char *text)
{
  GString *out = g_string_new (NULL);

  tl_text_append_printable (out, text);
  return g_string_free (out, FALSE);
}

char *
tl_text_dup_excerpt (const char *text, gsize n_characters)
{
  const char *end = text = text != NULL ? text : "";
  g_autoptr (GString) start = NULL;

  for (; *end != '\0' && n_characters > 0; n_characters--)
    end = g_utf8_next_char (end);
  start = g_string_append (g_string_new_len (text, end - text), *end != '\0' ? "…" : "");
  return tl_text_dup_printable (start->str);
}

void
tl_text_append_json (GString *out, const char *text)
{
  if (text == NULL)
    {
      g_string_append (out, "null");
      return;
    }

  g_string_append_c (out, '"');
  append_escaped (out, text, "", "\"\\", '\\');
  g_string_append_c (out, '"');
}

void
tl_text_append_csv (GString *out, const char *text)
{
  gboolean quoted = strpbrk (text, ",;\"\n\r\t") != NULL;

  if (quoted)
    g_string_append_c (out, '"');
  if (strspn (text, "=+-@\t\r") > 0)
    g_string_append_c (out, '\'');
  append_escaped (out, text, "\n\r\t", "\"", '"');
  if (quoted)
    g_string_append_c (out, '"');
}

void
tl_text_append_shell_word (GString *out, const char *text)
{
  gboolean is_plain = *text != '\0' && strpbrk (text, " \t\n\"'\\$`&|;<>()*?#[{~!") == NULL;
  g_autofree char *quoted = is_plain ? NULL : g_shell_quote (text);

  g_string_append (out, is_plain ? text : quoted);
}

void
tl_text_append_uint (GString *out, guint64 value)
{
  char digits[20];
  gsize start = sizeof digits;

  do
    digits[--start] = (char) ('0' + value % 10);
  while ((value /= 10) != 0);
  g_string_append_len (out, digits + start, (gssize) (sizeof digits - start));
}

void
tl_text_append_double (GString *out, double value)
{
  static const char *const formats[] = { "%.15g", "%.16g", "%.17g" };
  char digits[G_ASCII_DTOSTR_BUF_SIZE];

  for (gsize i = 0; i < G_N_ELEMENTS (formats); i++)
    if (g_ascii_strtod (g_ascii_formatd (digits, sizeof digits, formats[i], value), NULL) == value)
      break;

  g_string_append (out, digits);
}

void
tl_text_append_json_double (GString *out, double value)
{
  if (isfinite (value))
    tl_text_append_double (out, value);
  else
    g_string_append (out, "null");
}
