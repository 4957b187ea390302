/* A leaf is three widths in bits, then each slice's gap, duration and item, from the last slice to the
 * first.
 *
 * In a narrow leaf all slices take the full widths. In a wide one a few long gaps and durations would make
 * all the others pay, so it is graded: a byte gives its size, and two bits for each gap and each duration say
 * how many quarters of the width it goes without. */

#include "model/tl-lane-private.h"

#define N_WIDTHS 3
#define WIDEST_FIELD 56
#define WIDEST_UNGRADED 42
#define GRADED_HEADER (N_WIDTHS + 1 + sizeof (guint64))
#define MAX_BYTES (TL_LEAF_SIZE * (2 * WIDEST_FIELD + 32) / 8)
#define LARGEST_ROOM 16384

typedef struct
{
  guint gap, duration, item;
} Widths;

typedef struct
{
  guint8 *at;
  guint64 bits;
  guint n_bits;
} BitWriter;

static inline guint
width_of (guint64 value)
{
  return value != 0 ? 64 - __builtin_clzll (value) : 0;
}

static inline guint
get_grade (guint64 value, guint width)
{
  return (value >> (width - width / 4) == 0) + (value >> (width - width / 4 * 2) == 0)
         + (value >> (width - width / 4 * 3) == 0);
}

static inline guint
get_graded_width (guint width, guint64 grade)
{
  return width - width / 4 * (grade & 3);
}

/* Stores eight bytes each time, so it needs that much slack. */
static inline void
put_bits (BitWriter *writer, guint64 value, guint width)
{
  guint64 word;

  writer->bits |= value << writer->n_bits;
  writer->n_bits += width;
  word = GUINT64_TO_LE (writer->bits);
  memcpy (writer->at, &word, sizeof word);
  writer->at += writer->n_bits / 8;
  writer->bits >>= writer->n_bits & ~7u;
  writer->n_bits %= 8;
}

static inline guint64
get_low_bits (guint64 bits, guint width)
{
  return bits & (((guint64) 1 << width) - 1);
}

static inline guint64
get_bits (const guint8 *bytes, guint position, guint width)
{
  guint64 word;

  memcpy (&word, bytes + position / 8, sizeof word);
  return get_low_bits (GUINT64_FROM_LE (word) >> position % 8, width);
}

/* A lane's leaves lie together, so that reading along it stays in the cache. */
static guint8 *
make_room (TlLane *self, guint size)
{
  guint with_slack = size + sizeof (guint64);

  if (self->room_left < with_slack)
    {
      self->room_size = CLAMP (self->room_size * 2, with_slack, LARGEST_ROOM);
      self->room_left = self->room_size;
      self->room = tl_arena_alloc (self->arena, self->room_size);
    }

  return self->room;
}

/* Returns the size. */
static guint
pack_graded (guint8 *packed, Widths widths, const guint64 *gaps, const guint64 *durations,
             const TlSlice *slices)
{
  BitWriter writer = { packed + GRADED_HEADER };
  guint64 grades = 0;
  guint n_pairs;

  for (guint i = TL_LEAF_SIZE; i-- > 0;)
    {
      guint gap_grade = get_grade (gaps[i], widths.gap),
            duration_grade = get_grade (durations[i], widths.duration);

      grades |= (guint64) (gap_grade | duration_grade << 2) << i * 4;
      put_bits (&writer, gaps[i], get_graded_width (widths.gap, gap_grade));
      put_bits (&writer, durations[i], get_graded_width (widths.duration, duration_grade));
      put_bits (&writer, slices[i].item, widths.item);
    }

  n_pairs = (writer.at + (writer.n_bits > 0) - (packed + GRADED_HEADER) + 1) / 2;
  packed[N_WIDTHS] = n_pairs;
  memcpy (packed + N_WIDTHS + 1, &grades, sizeof grades);
  return GRADED_HEADER + 2 * n_pairs;
}

TlLaneSummary
tl_lane_pack_staged (TlLane *self)
{
  const TlSlice *slices = self->staged;
  guint64 gaps[TL_LEAF_SIZE], durations[TL_LEAF_SIZE];
  guint64 any_gap = 0, any_item = 0, longest = 0;
  TlTime previous = slices[0].start;
  BitWriter writer = { 0 };
  guint width, size;
  guint8 *packed;
  Widths widths;

#pragma GCC unroll 16
  for (guint i = 0; i < TL_LEAF_SIZE; i++)
    {
      gaps[i] = slices[i].start - previous;
      durations[i] = slices[i].end - slices[i].start;
      previous = slices[i].end;
      any_gap |= gaps[i];
      any_item |= slices[i].item;
      /* With the index in the low bits, one maximum finds both the longest and its place. */
      longest = MAX (longest, durations[i] << TL_LEAF_BITS | i);
    }

  widths = (Widths){ width_of (any_gap), width_of (longest >> TL_LEAF_BITS), width_of (any_item) };
  width = widths.gap + widths.duration + widths.item;
  size = N_WIDTHS + width * TL_LEAF_SIZE / 8;
  g_assert (widths.gap <= WIDEST_FIELD && widths.duration <= WIDEST_FIELD);

  packed = make_room (self, size + (width > WIDEST_UNGRADED ? GRADED_HEADER : 0));
  packed[0] = widths.gap;
  packed[1] = widths.duration;
  packed[2] = widths.item;
  writer.at = packed + N_WIDTHS;

#define JOINED(i)                                                                                            \
  (gaps[i] | durations[i] << widths.gap | (guint64) slices[i].item << (widths.gap + widths.duration))
  /* Most slices fit half a word, so that two are written at a time. */
  if (width <= WIDEST_FIELD / 2)
    for (guint i = TL_LEAF_SIZE; i > 0; i -= 2)
      put_bits (&writer, JOINED (i - 1) | JOINED (i - 2) << width, 2 * width);
  else if (width <= WIDEST_UNGRADED)
    for (guint i = TL_LEAF_SIZE; i-- > 0;)
      put_bits (&writer, JOINED (i), width);
  else
    size = pack_graded (packed, widths, gaps, durations, slices);

  self->room += size;
  self->room_left -= size;
  return (TlLaneSummary){ previous, packed, slices[longest % TL_LEAF_SIZE].item,
                          tl_rough_duration_from ((gint64) (longest >> TL_LEAF_BITS)),
                          tl_rough_duration_from (previous - slices[0].start) };
}

/* Reading words in place would touch the next leaf, which the loader may be writing. */
static inline void
copy_with_slack (guint8 *bytes, const guint8 *packed, guint size)
{
  memcpy (bytes, packed, size);
  memset (bytes + size, 0, sizeof (guint64));
}

void
tl_lane_summary_unpack (const TlLaneSummary *summary, TlSlice *slices)
{
  Widths widths = { summary->packed[0], summary->packed[1], summary->packed[2] };
  guint width = widths.gap + widths.duration + widths.item;
  guint8 bytes[MAX_BYTES + sizeof (guint64)];
  TlTime time = summary->end;
  guint64 grades;

  if (width <= WIDEST_UNGRADED)
    {
      copy_with_slack (bytes, summary->packed + N_WIDTHS, width * TL_LEAF_SIZE / 8);
      for (guint i = TL_LEAF_SIZE, position = 0; i-- > 0; position += width)
        {
          guint64 bits = get_bits (bytes, position, width);

          slices[i].end = time;
          slices[i].start = time -= (gint64) get_low_bits (bits >> widths.gap, widths.duration);
          slices[i].item = bits >> (widths.gap + widths.duration);
          time -= (gint64) get_low_bits (bits, widths.gap);
        }
      return;
    }

  memcpy (&grades, summary->packed + N_WIDTHS + 1, sizeof grades);
  copy_with_slack (bytes, summary->packed + GRADED_HEADER, 2 * summary->packed[N_WIDTHS]);
  for (guint i = TL_LEAF_SIZE, position = 0; i-- > 0;)
    {
      guint gap_width = get_graded_width (widths.gap, grades >> i * 4);
      guint duration_width = get_graded_width (widths.duration, grades >> (i * 4 + 2));

      slices[i].end = time;
      slices[i].start = time -= (gint64) get_bits (bytes, position + gap_width, duration_width);
      slices[i].item = get_bits (bytes, position + gap_width + duration_width, widths.item);
      time -= (gint64) get_bits (bytes, position, gap_width);
      position += gap_width + duration_width + widths.item;
    }
}
