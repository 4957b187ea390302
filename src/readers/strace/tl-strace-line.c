#include "readers/strace/tl-strace-line.h"

#define ESCAPE '\033'
#define SECOND G_GINT64_CONSTANT (1000000000)
/* No process id is this large, and no date since 1970 this small. */
#define SMALLEST_DATE 100000000
#define MAX_SECONDS G_GINT64_CONSTANT (4600000000)

static gboolean
scan_seconds (TlCursor *text, gint64 *time, gboolean *has_fraction)
{
  guint64 seconds;

  if (tl_cursor_scan_digits (text, 10, &seconds) == 0)
    return FALSE;
  *has_fraction = tl_cursor_skip (text, ".");
  *time = (gint64) (MIN (seconds, MAX_SECONDS) * SECOND
                    + (*has_fraction ? tl_cursor_scan_fraction (text, SECOND) : 0));
  return TRUE;
}

static void
scan_pid (TlCursor *text, TlStraceLine *line)
{
  TlCursor after = *text;
  gboolean is_bracketed = tl_cursor_skip (&after, "[pid ");
  guint64 pid;

  if (is_bracketed)
    tl_cursor_skip_spaces (&after);
  if (tl_cursor_scan_digits (&after, 10, &pid) == 0 || pid >= SMALLEST_DATE)
    return;
  /* -Y adds the command's name. */
  if (tl_cursor_skip (&after, "<"))
    tl_cursor_skip_through (&after, ">");
  if (tl_cursor_skip (&after, is_bracketed ? "] " : " "))
    {
      line->pid = pid;
      *text = after;
    }
}

static void
scan_time (TlCursor *text, TlStraceLine *line)
{
  gint64 part;

  tl_cursor_skip_spaces (text);
  if (!scan_seconds (text, &line->time, &line->has_fraction))
    return;
  line->clock = line->time >= SMALLEST_DATE * SECOND ? TL_STRACE_EPOCH : TL_STRACE_RELATIVE;
  for (guint i = 0; i < 2 && tl_cursor_skip (text, ":") && scan_seconds (text, &part, &line->has_fraction);
       i++)
    {
      line->clock = TL_STRACE_TIME_OF_DAY;
      line->time = MIN (line->time, 3600 * SECOND) * 60 + MIN (part, 61 * SECOND);
    }
  tl_cursor_skip_spaces (text);
  if (tl_cursor_skip (text, "(+"))
    tl_cursor_skip_through (text, ") ");
}

TlCursor
tl_strace_strip_colours (TlCursor text, GString *scratch)
{
  gboolean is_cut = text.failed;

  if (G_LIKELY (memchr (text.at, ESCAPE, tl_cursor_left (&text)) == NULL))
    return text;
  for (g_string_truncate (scratch, 0); tl_cursor_more (&text);)
    {
      TlCursor plain = tl_cursor_split_at (&text, ESCAPE);

      g_string_append_len (scratch, (const char *) plain.at, (gssize) tl_cursor_left (&plain));
      if (tl_cursor_skip (&text, "["))
        while (tl_cursor_more (&text) && !g_ascii_isalpha (tl_cursor_u8 (&text)))
          continue;
    }
  text = tl_cursor (scratch->str, scratch->len);
  text.failed = is_cut;
  return text;
}

TlStraceLine
tl_strace_parse_line (TlCursor text)
{
  TlStraceLine line = { TL_STRACE_FOREIGN };

  if (tl_cursor_skip (&text, " > "))
    return (TlStraceLine){ TL_STRACE_FRAME, .rest = text };
  scan_pid (&text, &line);
  scan_time (&text, &line);
  /* -n and -i add the call's number and the instruction pointer. */
  for (guint i = 0; i < 2 && tl_cursor_peek (text) == '['; i++)
    tl_cursor_skip_through (&text, "] ");

  if (tl_cursor_skip (&text, "--- "))
    line.kind = tl_cursor_skip_suffix (&text, " ---") ? TL_STRACE_SIGNAL : TL_STRACE_FOREIGN;
  else if (tl_cursor_skip (&text, "+++ "))
    line.kind = tl_cursor_skip_suffix (&text, " +++") ? TL_STRACE_EXIT : TL_STRACE_FOREIGN;
  else if (tl_cursor_skip (&text, "<... "))
    {
      line.name = tl_cursor_split_word (&text);
      line.kind = tl_cursor_skip (&text, " resumed>") ? TL_STRACE_RESUMED : TL_STRACE_FOREIGN;
    }
  else if (g_ascii_islower (tl_cursor_peek (text)) || tl_cursor_peek (text) == '_')
    {
      line.name = tl_cursor_split_word (&text);
      line.kind = tl_cursor_skip (&text, "(") ? TL_STRACE_CALL : TL_STRACE_FOREIGN;
    }
  line.rest = text;
  return line;
}

static gint64
cut_duration (TlCursor *rest)
{
  TlCursor before = *rest, tail;
  gboolean has_fraction;
  gint64 duration;

  if (!tl_cursor_skip_suffix (&before, ">") || !tl_cursor_split_last (&before, '<', &tail)
      || !tl_cursor_skip_suffix (&before, " ") || !scan_seconds (&tail, &duration, &has_fraction)
      || tl_cursor_more (&tail))
    return -1;
  *rest = before;
  return duration;
}

/* The result is found from the end, since the arguments may hold any text. */
static gboolean
cut_result (TlCursor *rest, TlCursor *result)
{
  TlCursor before = *rest, tail;

  /* So may the path of a descriptor that is returned, but for angle brackets. */
  if (tl_cursor_skip_suffix (&before, ">") || tl_cursor_skip_suffix (&before, ">(deleted)"))
    while (tl_cursor_split_last (&before, '<', &tail) && tl_cursor_skip_suffix (&tail, ">"))
      continue;

  while (tl_cursor_split_last (&before, '=', &tail))
    {
      TlCursor arguments = before;

      *result = (TlCursor){ tail.at, rest->end };
      while (tl_cursor_skip_suffix (&arguments, " "))
        continue;
      if (arguments.end < before.end && tl_cursor_skip_suffix (&arguments, ")")
          && tl_cursor_skip (result, " "))
        {
          *rest = arguments;
          return TRUE;
        }
    }
  return FALSE;
}

TlStraceEnding
tl_strace_parse_ending (TlCursor *rest, TlCursor *result, gint64 *duration)
{
  TlCursor note;

  *duration = -1;
  /* "<unfinished ...>", "<detached ...>" or "<pid changed to 12 ...>" */
  if (tl_cursor_skip_suffix (rest, " ...>") && tl_cursor_split_last (rest, '<', &note))
    {
      tl_cursor_skip_suffix (rest, " ");
      return TL_STRACE_SUSPENDED;
    }
  *duration = cut_duration (rest);
  if (!cut_result (rest, result))
    return TL_STRACE_INTERRUPTED;
  return tl_cursor_peek (*result) == '?' && !tl_cursor_starts_with (*result, "? E") ? TL_STRACE_VANISHED
                                                                                    : TL_STRACE_RETURNED;
}

gboolean
tl_strace_line_is_whole (TlCursor text)
{
  return tl_cursor_skip_suffix (&text, " +++") || tl_cursor_skip_suffix (&text, " ---")
         || tl_cursor_skip_suffix (&text, " total") || cut_duration (&text) >= 0;
}

/* @text is just after the opening quote. */
static void
skip_string (TlCursor *text)
{
  for (guint8 byte; tl_cursor_more (text) && (byte = tl_cursor_u8 (text)) != '"';)
    if (byte == '\\')
      tl_cursor_u8 (text);
}

void
tl_strace_skip_string (TlCursor *text)
{
  if (tl_cursor_skip (text, "\""))
    skip_string (text);
}

/* -N writes "name=" before each argument. */
static void
skip_argument_name (TlCursor *text)
{
  TlCursor after = *text;
  TlCursor name = tl_cursor_split_word (&after);

  if (tl_cursor_more (&name) && tl_cursor_skip (&after, "="))
    *text = after;
}

void
tl_strace_split_arguments (TlCursor text, TlCursor arguments[TL_STRACE_MAX_ARGUMENTS])
{
  for (guint i = 0; i < TL_STRACE_MAX_ARGUMENTS; i++)
    {
      int depth = 0;

      tl_cursor_skip_spaces (&text);
      skip_argument_name (&text);
      arguments[i] = text;
      while (tl_cursor_more (&text))
        {
          guint8 byte = tl_cursor_u8 (&text);

          if (byte == '"')
            skip_string (&text);
          else if (byte == '<' && (tl_cursor_peek (text) == '/' || tl_cursor_peek (text) == '\\'))
            tl_cursor_split_at (&text, '>');
          else if (byte == '[' || byte == '{' || byte == '(')
            depth++;
          else if (byte == ']' || byte == '}' || byte == ')')
            depth--;
          else if (byte == ',' && depth <= 0)
            {
              arguments[i].end = text.at - 1;
              break;
            }
        }
    }
}

gboolean
tl_strace_parse_number (TlCursor text, gint64 *number)
{
  gboolean is_negative;
  guint base;
  guint64 value;

  tl_cursor_skip (&text, "[");
  is_negative = tl_cursor_skip (&text, "-");
  base = tl_cursor_skip (&text, "0x") ? 16 : 10;
  if (tl_cursor_scan_digits (&text, base, &value) == 0)
    return FALSE;
  *number = (gint64) (is_negative ? -value : value);
  return TRUE;
}

TlCursor
tl_strace_get_target (TlCursor descriptor)
{
  TlCursor target;

  tl_cursor_skip (&descriptor, "-");
  tl_cursor_split_word (&descriptor);
  if (!tl_cursor_skip (&descriptor, "<"))
    return tl_cursor (NULL, 0);
  target = tl_cursor_split_at (&descriptor, '>');
  /* -yy adds a device's numbers. Before version 5.19, the mark of a deleted file was inside. */
  target = tl_cursor_split_at (&target, '<');
  tl_cursor_skip_suffix (&target, " (deleted)");
  return target;
}

static char
scan_escape (TlCursor *text)
{
  gboolean is_hex = tl_cursor_skip (text, "x");
  TlCursor digits = tl_cursor_slice (*text, 0, MIN (tl_cursor_left (text), is_hex ? 2 : 3));
  static const char letters[] = "tnvfr";
  guint64 value;
  guint n_digits = tl_cursor_scan_digits (&digits, is_hex ? 16 : 8, &value);
  const char *letter;

  if (n_digits > 0)
    {
      tl_cursor_take (text, n_digits);
      return (char) value;
    }
  value = tl_cursor_u8 (text);
  letter = value != 0 ? strchr (letters, (int) value) : NULL;
  return (char) (letter != NULL ? (guint64) (letter - letters) + '\t' : value);
}

char *
tl_strace_unescape (TlCursor text)
{
  GString *out = g_string_sized_new (tl_cursor_left (&text));
  gboolean is_quoted = tl_cursor_skip (&text, "\"");

  while (tl_cursor_more (&text) && !(is_quoted && tl_cursor_peek (text) == '"'))
    g_string_append_c (out, tl_cursor_skip (&text, "\\") ? scan_escape (&text) : (char) tl_cursor_u8 (&text));
  return g_string_free (out, FALSE);
}
