#include "model/tl-lane.h"

/* A packed block is three widths in bits, then each slice's gap, duration and item at those widths. */
#define N_WIDTHS 3
#define WIDEST 56
#define MAX_BLOCK_BYTES (TL_BLOCK_SIZE * (2 * WIDEST + 32) / 8)
#define LARGEST_ROOM 16384

typedef struct
{
  TlTime start;
  TlTime end;
  const guint8 *packed; /* only at level 0 */
  guint32 longest_item;
  float longest;
} Summary;

typedef struct
{
  gint64 ordinal;
  guint32 record;
} Arguments;

typedef struct
{
  guint8 *at;
  guint64 bits;
  guint n_bits;
} BitWriter;

typedef struct
{
  const TlLaneView *view;
  TlRange range;
  gint64 resolution;
  TlSliceFunc func;
  gpointer user_data;
} Visit;

TlLane *
tl_lane_new (TlArena *arena)
{
  TlLane *self = tl_arena_new (arena, TlLane, 1);

  self->arena = arena;
  self->sealed_end = TL_TIME_MIN;
  return self;
}

void
tl_lane_clear (TlLane *self)
{
  for (guint i = 0; i < TL_LANE_LEVELS; i++)
    g_clear_pointer (&self->levels[i], tl_column_clear);
  g_clear_pointer (&self->arguments, tl_column_clear);
}

static gpointer
append_row (TlLane *self, TlColumn **column, gsize row_size)
{
  if (G_UNLIKELY (*column == NULL))
    {
      *column = tl_arena_new (self->arena, TlColumn, 1);
      (*column)->row_size = row_size;
    }

  return tl_column_append (*column);
}

void
tl_lane_store_arguments (TlLane *self)
{
  Arguments *row = append_row (self, &self->arguments, sizeof *row);

  *row = (Arguments){ self->n_blocks * TL_BLOCK_SIZE + self->n_staged, self->open_arguments };
  self->open_arguments = 0;
}

static inline guint
width_of (guint64 value)
{
  return value != 0 ? 64 - __builtin_clzll (value) : 0;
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
get_bits (const guint8 *bytes, guint position, guint width)
{
  guint64 word;

  memcpy (&word, bytes + position / 8, sizeof word);
  return (GUINT64_FROM_LE (word) >> position % 8) & (((guint64) 1 << width) - 1);
}

/* A lane's blocks lie together, so that reading along it stays in the cache. */
static guint8 *
take_room (TlLane *self, guint size)
{
  guint with_slack = size + sizeof (guint64);

  if (self->room_left < with_slack)
    {
      self->room_size = CLAMP (self->room_size * 2, with_slack, LARGEST_ROOM);
      self->room_left = self->room_size;
      self->room = tl_arena_alloc (self->arena, self->room_size);
    }

  self->room += size;
  self->room_left -= size;
  return self->room - size;
}

static void
add_summary (TlLane *self, Summary summary)
{
  for (guint level = 0; level < TL_LANE_LEVELS; level++)
    {
      Summary *last = append_row (self, &self->levels[level], sizeof *last);

      *last = summary;
      if (self->levels[level]->len % TL_BLOCK_SIZE != 0)
        return;

      /* Segments are multiples of 16 rows, so siblings are adjacent. */
      for (const Summary *sibling = last - (TL_BLOCK_SIZE - 1); sibling < last; sibling++)
        if (sibling->longest > summary.longest)
          {
            summary.longest = sibling->longest;
            summary.longest_item = sibling->longest_item;
          }
      summary.start = last[1 - TL_BLOCK_SIZE].start;
    }
}

void
tl_lane_seal (TlLane *self)
{
  const TlSlice *slices = self->staged;
  guint64 gaps[TL_BLOCK_SIZE], durations[TL_BLOCK_SIZE];
  guint64 any_gap = 0, any_item = 0, longest = 0;
  TlTime previous = slices[0].start;
  guint gap_width, duration_width, item_width, width;
  BitWriter writer = { 0 };
  guint8 *packed;

#pragma GCC unroll 16
  for (guint i = 0; i < TL_BLOCK_SIZE; i++)
    {
      gaps[i] = slices[i].start - previous;
      durations[i] = slices[i].end - slices[i].start;
      previous = slices[i].end;
      any_gap |= gaps[i];
      any_item |= slices[i].item;
      /* With the index in the low bits, one maximum finds both the longest and its place. */
      longest = MAX (longest, durations[i] << TL_BLOCK_BITS | i);
    }

  gap_width = width_of (any_gap);
  duration_width = width_of (longest >> TL_BLOCK_BITS);
  item_width = width_of (any_item);
  width = gap_width + duration_width + item_width;
  g_assert (gap_width <= WIDEST && duration_width <= WIDEST);

  packed = take_room (self, N_WIDTHS + width * TL_BLOCK_SIZE / 8);
  packed[0] = gap_width;
  packed[1] = duration_width;
  packed[2] = item_width;
  writer.at = packed + N_WIDTHS;

#define JOINED(i)                                                                                            \
  (gaps[i] | durations[i] << gap_width | (guint64) slices[i].item << (gap_width + duration_width))
  /* Most slices fit half a word, so that two are written at a time. */
  if (width <= WIDEST / 2)
    for (guint i = 0; i < TL_BLOCK_SIZE; i += 2)
      put_bits (&writer, JOINED (i) | JOINED (i + 1) << width, 2 * width);
  else if (width <= WIDEST)
    for (guint i = 0; i < TL_BLOCK_SIZE; i++)
      put_bits (&writer, JOINED (i), width);
  else
    for (guint i = 0; i < TL_BLOCK_SIZE; i++)
      {
        put_bits (&writer, gaps[i], gap_width);
        put_bits (&writer, durations[i], duration_width);
        put_bits (&writer, slices[i].item, item_width);
      }

  add_summary (self, (Summary){ slices[0].start, previous, packed, slices[longest % TL_BLOCK_SIZE].item,
                                (float) (gint64) (longest >> TL_BLOCK_BITS) });
  self->sealed_end = previous;
  self->n_blocks++;
  self->n_staged = 0;
}

static void
unpack (const Summary *summary, TlSlice *slices)
{
  guint gap_width = summary->packed[0];
  guint duration_width = summary->packed[1];
  guint item_width = summary->packed[2];
  guint width = gap_width + duration_width + item_width;
  guint size = width * TL_BLOCK_SIZE / 8;
  guint8 bytes[MAX_BLOCK_BYTES + sizeof (guint64)];
  TlTime time = summary->start;

  /* Reading words in place would touch the next block, which the loader may be writing. */
  memcpy (bytes, summary->packed + N_WIDTHS, size);
  memset (bytes + size, 0, sizeof (guint64));

  /* Most slices fit one word, and so one load. */
  for (guint i = 0; width <= WIDEST && i < TL_BLOCK_SIZE; i++)
    {
      guint64 bits = get_bits (bytes, i * width, width);

      slices[i].start = time += (gint64) (bits & (((guint64) 1 << gap_width) - 1));
      slices[i].end = time += (gint64) (bits >> gap_width & (((guint64) 1 << duration_width) - 1));
      slices[i].item = bits >> (gap_width + duration_width);
    }

  for (guint i = 0, position = 0; width > WIDEST && i < TL_BLOCK_SIZE; i++, position += width)
    {
      slices[i].start = time += (gint64) get_bits (bytes, position, gap_width);
      slices[i].end = time += (gint64) get_bits (bytes, position + gap_width, duration_width);
      slices[i].item = get_bits (bytes, position + gap_width + duration_width, item_width);
    }
}

TlLaneView
tl_lane_view (const TlLane *self, TlTime now, TlArena *arena)
{
  TlLaneView view = { .lane = self, .n_blocks = self->n_blocks, .n_tail = self->n_staged + self->is_open };
  TlSlice *tail = tl_arena_copy (arena, self->staged, view.n_tail * sizeof *tail);

  if (self->is_open)
    {
      tail[self->n_staged].end = MAX (now, tail[self->n_staged].start);
      tail[self->n_staged].item |= TL_SLICE_UNFINISHED;
      view.open_arguments = self->open_arguments;
    }
  if (self->arguments != NULL)
    view.arguments = tl_column_get_rows (self->arguments);

  view.tail = tail;
  return view;
}

void
tl_lane_iter_init (TlLaneIter *iter, const TlLaneView *view, guint32 ordinal)
{
  guint32 block = ordinal / TL_BLOCK_SIZE;

  iter->view = view;
  iter->ordinal = ordinal;

  if (block < view->n_blocks)
    unpack (tl_column_at (view->lane->levels[0], block), iter->block);
  else
    for (guint i = 0; i < TL_BLOCK_SIZE; i++)
      iter->block[i] = block == view->n_blocks && i < view->n_tail ? view->tail[i]
                                                                   : (TlSlice){ TL_TIME_MAX, TL_TIME_MAX, 0 };
}

TlSlice
tl_lane_view_get (const TlLaneView *view, guint32 ordinal)
{
  TlLaneIter iter;

  tl_lane_iter_init (&iter, view, ordinal);
  return *tl_lane_iter_get (&iter);
}

guint32
tl_lane_view_get_arguments (const TlLaneView *view, guint32 ordinal)
{
  guint32 row = tl_rows_count_below (view->arguments, offsetof (Arguments, ordinal), ordinal);

  if (row < view->arguments.len && tl_rows_get (view->arguments, Arguments, row)->ordinal == ordinal)
    return tl_rows_get (view->arguments, Arguments, row)->record;

  return ordinal + 1 == tl_lane_view_get_size (view) ? view->open_arguments : 0;
}

guint32
tl_lane_view_seek (const TlLaneView *view, TlTime time)
{
  TlRows blocks = { view->n_blocks > 0 ? view->lane->levels[0] : NULL, view->n_blocks };
  TlLaneIter iter;

  tl_lane_iter_init (&iter, view,
                     tl_rows_count_below (blocks, offsetof (Summary, end), time) * TL_BLOCK_SIZE);
  while (tl_lane_iter_get (&iter)->end < time)
    tl_lane_iter_advance (&iter);

  return iter.ordinal;
}

static void
visit_slices (const Visit *visit, const TlSlice *slices, guint n_slices)
{
  for (guint i = 0; i < n_slices && slices[i].start < visit->range.to; i++)
    if (slices[i].end >= visit->range.from)
      visit->func (&slices[i], FALSE, visit->user_data);
}

static void
visit_summaries (const Visit *visit, guint level, guint32 first, guint32 end)
{
  for (guint32 i = first; i < end; i++)
    {
      const Summary *summary = tl_column_at (visit->view->lane->levels[level], i);
      TlSlice slices[TL_BLOCK_SIZE];

      if (summary->start >= visit->range.to)
        break;
      if (summary->end < visit->range.from)
        continue;

      if (summary->end - summary->start <= visit->resolution)
        visit->func (&(TlSlice){ summary->start, summary->end, summary->longest_item }, TRUE,
                     visit->user_data);
      else if (level > 0)
        visit_summaries (visit, level - 1, i * TL_BLOCK_SIZE, (i + 1) * TL_BLOCK_SIZE);
      else
        {
          unpack (summary, slices);
          visit_slices (visit, slices, TL_BLOCK_SIZE);
        }
    }
}

void
tl_lane_view_visit (const TlLaneView *view, TlRange range, gint64 resolution, TlSliceFunc func,
                    gpointer user_data)
{
  Visit visit = { view, range, resolution, func, user_data };

  /* At each level, the last few summaries have no parent yet. */
  for (int level = TL_LANE_LEVELS - 1; level >= 0; level--)
    {
      guint32 count = view->n_blocks >> (level * TL_BLOCK_BITS);

      visit_summaries (&visit, level, count - count % TL_BLOCK_SIZE, count);
    }

  visit_slices (&visit, view->tail, view->n_tail);
}
