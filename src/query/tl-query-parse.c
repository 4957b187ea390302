#include "query/tl-query-parse.h"

#include <glib/gi18n.h>

#include "base/text/tl-error.h"
#include "base/text/tl-scan.h"
#include "base/text/tl-units.h"

#define MARK_PREFIX "mark:"

static gboolean
parse_number (TlOption option, const char *text, TlOptionValue *value, GError **error)
{
  if (g_ascii_string_to_unsigned (text, 10, 0, G_MAXUINT64, &value->number, NULL))
    return TRUE;

  g_set_error (error, TL_ERROR, TL_ERROR_USAGE, _ ("--%s takes a whole number from 0, not “%s”."),
               tl_option_specs[option].name, text);
  return FALSE;
}

static gboolean
parse_percent (TlOption option, const char *text, TlOptionValue *value, GError **error)
{
  char *end;

  value->percent = g_ascii_strtod (text, &end);
  if (end != text && (*end == '\0' || g_str_equal (end, "%")) && value->percent >= 0 && value->percent <= 100)
    return TRUE;

  g_set_error (error, TL_ERROR, TL_ERROR_USAGE, _ ("--%s takes a percentage, not “%s”."),
               tl_option_specs[option].name, text);
  return FALSE;
}

/* "1.5s", "end" or "mark:PATTERN[#N]" */
static gboolean
parse_time (const char *text, TlTimeRef *time, GError **error)
{
  const char *hash = strrchr (text, '#'), *mark;
  guint64 nth = 1;

  if (!g_str_has_prefix (text, MARK_PREFIX))
    {
      time->anchor = g_str_equal (text, "end") ? TL_TIME_AT_END : TL_TIME_FROM_ORIGIN;
      return time->anchor == TL_TIME_AT_END || tl_parse_duration (text, &time->offset, error);
    }

  mark = text + strlen (MARK_PREFIX);
  if (hash == NULL || !g_ascii_string_to_unsigned (hash + 1, 10, 0, G_MAXUINT32, &nth, NULL))
    hash = mark + strlen (mark);
  if (nth == 0)
    {
      g_set_error (error, TL_ERROR, TL_ERROR_USAGE, _ ("Marks are counted from 1, so “%s” names none."),
                   mark);
      return FALSE;
    }

  *time = (TlTimeRef){ .anchor = TL_TIME_AT_MARK, .mark = g_strndup (mark, hash - mark), .nth = nth };
  return TRUE;
}

static gboolean
scan_address (TlCursor *text, guint64 *address)
{
  guint n_digits;

  tl_cursor_skip (text, "0x");
  n_digits = tl_cursor_scan_digits (text, 16, address);
  return n_digits > 0 && n_digits <= 16;
}

static gboolean
parse_addresses (const char *given, TlOptionValue *value, GError **error)
{
  TlCursor text = tl_cursor_for_text (given);
  gboolean has_start = scan_address (&text, &value->addresses.first),
           has_length = tl_cursor_skip (&text, "+");

  if (has_start && (has_length || tl_cursor_skip (&text, "-")) && scan_address (&text, &value->addresses.end)
      && !tl_cursor_more (&text))
    {
      value->addresses.end += has_length ? value->addresses.first : 0;
      if (value->addresses.end > value->addresses.first)
        return TRUE;
    }

  g_set_error (error, TL_ERROR, TL_ERROR_USAGE,
               _ ("--addresses takes START-END or START+LENGTH in hex, not “%s”."), given);
  return FALSE;
}

static gboolean
parse (TlOption option, const char *text, TlOptionValue *value, GError **error)
{
  switch (tl_option_specs[option].type)
    {
    case TL_OPTION_IS_SWITCH:
    case TL_OPTION_IS_TEXT:
      return TRUE;
    case TL_OPTION_IS_NUMBER:
      return parse_number (option, text, value, error);
    case TL_OPTION_IS_SIZE:
      return tl_parse_bytes (text, &value->number, error);
    case TL_OPTION_IS_DURATION:
      return tl_parse_duration (text, &value->duration, error);
    case TL_OPTION_IS_PERCENT:
      return parse_percent (option, text, value, error);
    case TL_OPTION_IS_TIME:
      return parse_time (text, &value->time, error);
    case TL_OPTION_IS_ADDRESSES:
      return parse_addresses (text, value, error);
    }
  g_assert_not_reached ();
}

gboolean
tl_query_parse (TlQuery *self, TlOption option, const char *text, GError **error)
{
  TlOptionValue value = { .text = g_utf8_make_valid (text, -1) };
  gboolean is_valid = parse (option, value.text, &value, error);

  if (is_valid)
    tl_query_add_value (self, option, &value);
  tl_option_value_clear (&value);
  return is_valid;
}
