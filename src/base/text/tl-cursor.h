/* The one place where untrusted bytes are bounds-checked. A read past the end returns zeros, moves to the
 * end and sets `failed`, so that a parser checks once per record. Integers are little-endian. */

#pragma once

#include <glib.h>

typedef struct
{
  const guint8 *at;
  const guint8 *end;
  gboolean failed;
} TlCursor;

static inline TlCursor
tl_cursor (gconstpointer data, gsize size)
{
  const guint8 *bytes = data != NULL ? data : (gconstpointer) "";

  return (TlCursor){ bytes, bytes + size, FALSE };
}

static inline TlCursor
tl_cursor_for_bytes (GBytes *bytes)
{
  return tl_cursor (g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes));
}

static inline gsize
tl_cursor_left (const TlCursor *self)
{
  return self->end - self->at;
}

static inline gboolean
tl_cursor_more (const TlCursor *self)
{
  return self->at < self->end;
}

static inline void
tl_cursor_fail (TlCursor *self)
{
  self->at = self->end;
  self->failed = TRUE;
}

/* Returns the next @size bytes, or NULL. */
static inline const guint8 *
tl_cursor_take (TlCursor *self, guint64 size)
{
  if (G_UNLIKELY (size > tl_cursor_left (self)))
    {
      tl_cursor_fail (self);
      return NULL;
    }

  /* Only an empty cursor can be NULL, which a static analyzer has to be told. */
  if (size > 0 && self->at == NULL)
    __builtin_unreachable ();
  self->at += size;
  return self->at - size;
}

/* Takes the next @size bytes as a cursor of their own. */
static inline TlCursor
tl_cursor_split (TlCursor *self, guint64 size)
{
  TlCursor part = { self->at };

  if (G_UNLIKELY (size > tl_cursor_left (self)))
    {
      tl_cursor_fail (self);
      return *self;
    }

  part.end = self->at += size;
  return part;
}

/* A copy of @self, @offset bytes further on. */
static inline TlCursor
tl_cursor_from (TlCursor self, guint64 offset)
{
  tl_cursor_take (&self, offset);
  return self;
}

static inline gboolean
tl_cursor_starts_with (TlCursor self, const char *prefix)
{
  const guint8 *bytes = tl_cursor_take (&self, strlen (prefix));

  return bytes != NULL && memcmp (bytes, prefix, strlen (prefix)) == 0;
}

/* Takes the bytes before the next @separator, or all that are left, and moves past it. */
static inline TlCursor
tl_cursor_split_at (TlCursor *self, char separator)
{
  const guint8 *found = tl_cursor_more (self) ? memchr (self->at, separator, tl_cursor_left (self)) : NULL;
  TlCursor before = { self->at, found != NULL ? found : self->end, FALSE };

  self->at = found != NULL ? found + 1 : self->end;
  return before;
}

/* A copy of @self that holds only @size bytes at @offset. */
static inline TlCursor
tl_cursor_slice (TlCursor self, guint64 offset, guint64 size)
{
  tl_cursor_take (&self, offset);
  return self.failed ? self : tl_cursor_split (&self, size);
}

static inline guint64
tl_cursor_uint (TlCursor *self, gsize size)
{
  const guint8 *bytes = tl_cursor_take (self, size);
  guint64 value = 0;

  if (bytes != NULL)
    memcpy (&value, bytes, MIN (size, sizeof value));
  return GUINT64_FROM_LE (value);
}

static inline guint8
tl_cursor_u8 (TlCursor *self)
{
  return tl_cursor_uint (self, 1);
}

static inline guint16
tl_cursor_u16 (TlCursor *self)
{
  return tl_cursor_uint (self, 2);
}

static inline guint32
tl_cursor_u32 (TlCursor *self)
{
  return tl_cursor_uint (self, 4);
}

static inline guint64
tl_cursor_u64 (TlCursor *self)
{
  return tl_cursor_uint (self, 8);
}

static inline guint64
tl_cursor_big_endian (TlCursor *self, gsize size)
{
  guint64 value = 0;

  while (size-- > 0)
    value = value << 8 | tl_cursor_u8 (self);
  return value;
}

/* Unsigned LEB128. Bits beyond 64 are dropped. */
static inline guint64
tl_cursor_leb (TlCursor *self)
{
  guint64 value = 0;

  if (G_LIKELY (self->at < self->end && *self->at < 0x80))
    return *self->at++;
  if (G_LIKELY (tl_cursor_left (self) >= 2 && self->at[1] < 0x80))
    {
      self->at += 2;
      return (self->at[-2] & 0x7f) | (guint64) self->at[-1] << 7;
    }

  for (guint shift = 0; self->at < self->end; shift += 7)
    {
      guint8 byte = *self->at++;

      value |= shift < 64 ? (guint64) (byte & 0x7f) << shift : 0;
      if (byte < 0x80)
        return value;
    }

  self->failed = TRUE;
  return 0;
}

/* The same for numbers whose lengths vary at random. Up to four bytes, it does not branch on the length. */
static inline guint64
tl_cursor_varied_leb (TlCursor *self)
{
  guint32 word = G_MAXUINT32, last_bytes;

  if (G_LIKELY (tl_cursor_left (self) >= sizeof word))
    memcpy (&word, self->at, sizeof word);
  word = GUINT32_FROM_LE (word);
  last_bytes = ~word & 0x80808080;
  if (G_UNLIKELY (last_bytes == 0))
    return tl_cursor_leb (self);

  self->at += __builtin_ctz (last_bytes) / 8 + 1;
  word &= (last_bytes ^ (last_bytes - 1)) & 0x7f7f7f7f;
  word = (word & 0x007f007f) | (word & 0x7f007f00) >> 1;
  return (word & 0x3fff) | (word & 0x3fff0000) >> 2;
}

static inline gint64
tl_sign_extend (guint64 value, gsize n_bits)
{
  return n_bits == 0 || n_bits >= 64 ? (gint64) value : (gint64) (value << (64 - n_bits)) >> (64 - n_bits);
}

static inline gint64
tl_cursor_sleb (TlCursor *self)
{
  const guint8 *start = self->at;
  guint64 value = tl_cursor_leb (self);

  return tl_sign_extend (value, 7 * (self->at - start));
}

static inline gint64
tl_unzigzag (guint64 value)
{
  return (gint64) ((value >> 1) ^ -(value & 1));
}

/* The IEEE number that @size bytes, 4 or 8, of @bits hold. */
static inline double
tl_float_from_bits (guint64 bits, gsize size)
{
  union
  {
    guint32 bits;
    float value;
  } narrow = { (guint32) bits };
  union
  {
    guint64 bits;
    double value;
  } wide = { bits };

  return size == 4 ? narrow.value : wide.value;
}

/* Returns a NUL-terminated string in place, or "". It need not be UTF-8. */
static inline const char *
tl_cursor_string (TlCursor *self)
{
  const guint8 *bytes = tl_cursor_take (self, strnlen ((const char *) self->at, tl_cursor_left (self)) + 1);

  return bytes != NULL ? (const char *) bytes : "";
}

/* Takes code units of @unit bytes through the first zero one, or to the end. */
static inline TlCursor
tl_cursor_split_terminated (TlCursor *self, gsize unit)
{
  const guint8 *start = self->at;

  while (tl_cursor_left (self) >= unit && tl_cursor_uint (self, unit) != 0)
    continue;

  return tl_cursor (start, self->at - start);
}
