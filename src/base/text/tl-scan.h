/* Reading text through a cursor. Where the text is not as asked, these leave the cursor as it was. */

#pragma once

#include "base/text/tl-cursor.h"

G_BEGIN_DECLS

#define TL_UTF8_BOM "\xef\xbb\xbf"

static inline TlCursor
tl_cursor_for_text (const char *text)
{
  return text != NULL ? tl_cursor (text, strlen (text)) : tl_cursor ("", 0);
}

/* The next byte, or 0 at the end. */
static inline char
tl_cursor_peek (TlCursor self)
{
  return (char) tl_cursor_u8 (&self);
}

static inline gboolean
tl_cursor_is (TlCursor self, const char *text)
{
  return tl_cursor_left (&self) == strlen (text) && tl_cursor_starts_with (self, text);
}

static inline gboolean
tl_cursor_skip (TlCursor *self, const char *prefix)
{
  return tl_cursor_starts_with (*self, prefix) && tl_cursor_take (self, strlen (prefix)) != NULL;
}

static inline gboolean
tl_cursor_skip_suffix (TlCursor *self, const char *suffix)
{
  gsize size = strlen (suffix);
  gboolean has_it = tl_cursor_left (self) >= size && memcmp (self->end - size, suffix, size) == 0;

  self->end -= has_it ? size : 0;
  return has_it;
}

static inline void
tl_cursor_skip_spaces (TlCursor *self)
{
  while (self->at < self->end && (*self->at == ' ' || *self->at == '\t'))
    self->at++;
}

/* Moves past the first @text. */
static inline gboolean
tl_cursor_skip_through (TlCursor *self, const char *text)
{
  const guint8 *found =
      tl_cursor_more (self) ? memmem (self->at, tl_cursor_left (self), text, strlen (text)) : NULL;

  self->at = found != NULL ? found + strlen (text) : self->at;
  return found != NULL;
}

static inline gboolean
tl_cursor_contains (TlCursor self, const char *text)
{
  return tl_cursor_skip_through (&self, text);
}

/* Cuts the cursor before the last @separator, and gives what followed that in @tail. */
static inline gboolean
tl_cursor_split_last (TlCursor *self, char separator, TlCursor *tail)
{
  const guint8 *found = memrchr (self->at, separator, tl_cursor_left (self));

  if (found == NULL)
    return FALSE;
  *tail = (TlCursor){ found + 1, self->end };
  self->end = found;
  return TRUE;
}

/* Takes a line with its ending, and returns it without. */
static inline TlCursor
tl_cursor_split_line (TlCursor *self)
{
  TlCursor line = tl_cursor_split_at (self, '\n');

  tl_cursor_skip_suffix (&line, "\r");
  return line;
}

/* Takes letters, digits and underscores. */
static inline TlCursor
tl_cursor_split_word (TlCursor *self)
{
  const guint8 *start = self->at;

  while (self->at < self->end && (g_ascii_isalnum (*self->at) || *self->at == '_'))
    self->at++;
  return (TlCursor){ start, self->at };
}

/* Reads digits in a @base up to 16, and returns how many. A number past 64 bits wraps. */
static inline guint
tl_cursor_scan_digits (TlCursor *self, guint base, guint64 *value)
{
  const guint8 *start = self->at;

  for (*value = 0; self->at < self->end; self->at++)
    {
      guint byte = *self->at;
      guint digit = byte <= '9' ? byte - '0' : byte >= 'A' ? (byte | 0x20) - 'a' + 10 : base;

      if (digit >= base)
        break;
      *value = *value * base + digit;
    }
  return self->at - start;
}

/* The value of text that is a whole decimal number, or @fallback. */
static inline guint64
tl_cursor_to_number (TlCursor self, guint64 fallback)
{
  guint64 value;
  guint n_digits = tl_cursor_scan_digits (&self, 10, &value);

  if (tl_cursor_skip (&self, "."))
    while (tl_cursor_skip (&self, "0"))
      continue;
  return n_digits > 0 && n_digits < 20 && !tl_cursor_more (&self) ? value : fallback;
}

/* Reads what follows a decimal point, in units of which @one, a power of ten, make a whole. */
static inline guint64
tl_cursor_scan_fraction (TlCursor *self, guint64 one)
{
  guint64 value = 0;

  while (self->at < self->end && g_ascii_isdigit (*self->at))
    value += (guint64) (*self->at++ - '0') * (one /= 10);
  return value;
}

static inline char *
tl_cursor_dup_text (TlCursor self)
{
  return g_strndup ((const char *) self.at, tl_cursor_left (&self));
}

G_END_DECLS
