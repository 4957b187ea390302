#include "compare/tl-spikes.h"

#include <glib/gi18n.h>
#include <math.h>

#include "base/containers/tl-sort.h"
#include "base/system/tl-pages.h"
#include "query/tl-query-time.h"

#define FEWEST_FRAMES 12

/* The frames are few if they are at most this many, or one in FEW_IN. They must hold this share of the
 * change. */
#define FEW 3
#define FEW_IN 20
#define LEAST_SHARE 0.8

/* The longest instances of this many rows point to frames too, since work on another thread may make no frame
 * longer. */
#define N_POINTING_ROWS 4

/* Two spikes within this ratio are the same hitch. */
#define LIKE 1.25

#define N_NAMED 5

static void
add_frame (TlSpikeSide *side, guint32 frame)
{
  for (guint i = 0; i < side->n_spikes; i++)
    if (side->frames[i] == frame)
      return;
  if (side->n_spikes < MIN (TL_MAX_SPIKES, side->n_frames / 2))
    side->frames[side->n_spikes++] = frame;
}

/* @order has the pairs with a slot, the greatest change first. */
static void
measure_side (TlSpikes *self, guint side_index, const GArray *order)
{
  TlPairs *pairs = self->verdicts->pairs;
  const TlSnapshot *snapshot = pairs->sides[side_index];
  TlFrameKind kind = tl_snapshot_get_main_frame_kind (snapshot);
  TlSpikeSide *side = &self->sides[side_index];
  tl_autopages TlSortItem *longest = tl_pages_new (TlSortItem, side->n_frames);
  guint32 first, after;
  TlRange span;

  tl_snapshot_count_frames (snapshot, tl_pairs_get_range (pairs, side_index), &first);
  for (guint i = 0; i < MIN (order->len, N_POINTING_ROWS); i++)
    if (tl_subject_get_span (
            tl_paired_row_get_subject (
                pairs->tables[side_index],
                tl_pairs_get (pairs, g_array_index (order, TlSortItem, i).row)->rows[side_index]),
            snapshot, &span))
      {
        tl_snapshot_count_frames (snapshot, (TlRange){ span.from + 1, span.from + 1 }, &after);
        if (after > first && after - first <= side->n_frames)
          add_frame (side, after - 1);
      }

  for (guint32 i = 0; i < side->n_frames; i++)
    {
      span = tl_snapshot_get_frame_span (snapshot, kind, first + i);
      longest[i] =
          (TlSortItem){ tl_sort_key_from_int (span.to != TL_TIME_OPEN ? span.from - span.to : 0), first + i };
    }
  tl_sort (longest, side->n_frames);
  for (guint32 i = 0; i < MIN (side->n_frames, TL_MAX_SPIKES); i++)
    add_frame (side, longest[i].row);

  for (guint i = 0; i < side->n_spikes; i++)
    side->values[i] =
        tl_pairs_probe (pairs, side_index, tl_snapshot_get_frame_span (snapshot, kind, side->frames[i]),
                        self->slots, order->len);
}

/* A mean adds up once it is multiplied by its count, as that of the frame time is. */
static gboolean
can_be_confined (const TlPairs *pairs, guint metric)
{
  return tl_pairs_get_column (pairs, metric)->unit == TL_UNIT_DURATION
         && (metric == 0 || tl_pairs_adds_up (pairs, metric));
}

TlSpikes
tl_spikes_make (const TlVerdicts *verdicts)
{
  const TlPairs *pairs = verdicts->pairs;
  TlSpikes self = { verdicts, tl_pages_new (guint32, pairs->pairs.len) };
  g_autoptr (GArray) order = g_array_new (FALSE, FALSE, sizeof (TlSortItem));

  for (guint side = 0; side < TL_N_SIDES; side++)
    {
      self.sides[side].n_frames =
          tl_snapshot_count_frames (pairs->sides[side], tl_pairs_get_range (pairs, side), &(guint32){ 0 });
      if (!pairs->report->is_noisy || self.sides[side].n_frames < FEWEST_FRAMES)
        return self;
    }

  for (guint32 i = 0; i < pairs->pairs.len; i++)
    for (guint m = 0; tl_pairs_get (pairs, i)->is_matched && m < pairs->n_metrics && self.slots[i] == 0; m++)
      if (can_be_confined (pairs, m)
          && tl_verdicts_get_impact (verdicts, i, m) >= verdicts->slight_share * verdicts->total
          && tl_verdicts_get (verdicts, i, m) > TL_VERDICT_NOISE)
        self.slots[i] =
            g_array_append_vals (
                order, &(TlSortItem){ tl_sort_key_from_double (-tl_verdicts_get_impact (verdicts, i, 0)), i },
                1)
                ->len;
  tl_sort ((TlSortItem *) (gpointer) order->data, order->len);

  for (guint side = 0; order->len > 0 && side < TL_N_SIDES; side++)
    measure_side (&self, side, order);
  return self;
}

void
tl_spikes_clear (TlSpikes *self)
{
  tl_pages_free (self->slots);
  for (guint side = 0; side < TL_N_SIDES; side++)
    for (guint i = 0; i < self->sides[side].n_spikes; i++)
      g_free (self->sides[side].values[i]);
}

/* What one row measures in a trace, per frame. */
typedef struct
{
  double mean;
  double usual;                     /* the mean outside the spikes */
  TlSortItem spikes[TL_MAX_SPIKES]; /* by value, the greatest first */
  guint n_spikes;
  double values[TL_MAX_SPIKES];
} Shape;

static Shape
get_shape (const TlSpikes *self, guint32 index, guint metric, guint side_index)
{
  const TlPairs *pairs = self->verdicts->pairs;
  const TlSpikeSide *side = &self->sides[side_index];
  double value = tl_cell_to_double (tl_pairs_get (pairs, index)->values[metric * TL_N_SIDES + side_index]);
  Shape shape = { tl_pairs_adds_up (pairs, metric) ? value / side->n_frames : value };
  double rest = shape.mean * side->n_frames;

  for (guint i = 0; i < side->n_spikes; i++)
    {
      value = side->values[i][(gsize) (self->slots[index] - 1) * pairs->n_metrics + metric];
      rest -= shape.values[i] = isnan (value) ? 0 : value;
      shape.spikes[i] = (TlSortItem){ tl_sort_key_from_double (-shape.values[i]), i };
    }
  shape.usual = rest / (side->n_frames - side->n_spikes);
  tl_sort (shape.spikes, shape.n_spikes = side->n_spikes);
  return shape;
}

static double
get_spike (const Shape *shape, guint rank)
{
  return rank < shape->n_spikes ? shape->values[shape->spikes[rank].row] : shape->usual;
}

/* A hitch that both traces have is no part of the change, in whichever frames it falls. */
static void
cancel_common_spikes (Shape *a, Shape *b)
{
  for (guint i = 0, j = 0; i < a->n_spikes && j < b->n_spikes;)
    if (get_spike (a, i) > LIKE * get_spike (b, j))
      i++;
    else if (get_spike (b, j) > LIKE * get_spike (a, i))
      j++;
    else
      {
        memmove (&a->spikes[i], &a->spikes[i + 1], (--a->n_spikes - i) * sizeof (TlSortItem));
        memmove (&b->spikes[j], &b->spikes[j + 1], (--b->n_spikes - j) * sizeof (TlSortItem));
      }
}

static char *
name_frames (TlSortItem *frames, guint count, guint side)
{
  g_autoptr (GString) list = g_string_new (NULL);

  tl_sort (frames, count);
  for (guint i = 0; i < MIN (count, N_NAMED); i++)
    g_string_append_printf (list, "%s%u", i > 0 ? ", " : "", frames[i].row);
  g_string_append (list, count > N_NAMED ? ", …" : "");
  /* Translators: the %s is a list of frame numbers. */
  return g_strdup_printf (side == TL_NEW ? ngettext ("confined to %u frame of the new trace: %s",
                                                     "confined to %u frames of the new trace: %s", count)
                                         : ngettext ("confined to %u frame of the base trace: %s",
                                                     "confined to %u frames of the base trace: %s", count),
                          count, list->str);
}

char *
tl_spikes_describe (const TlSpikes *self, guint32 index, guint metric)
{
  TlSortItem frames[TL_MAX_SPIKES];
  Shape shapes[TL_N_SIDES];
  const TlSpikeSide *side;
  guint higher, count = 0;
  double change, found = 0;

  if (self->slots[index] == 0 || !can_be_confined (self->verdicts->pairs, metric)
      || tl_verdicts_get (self->verdicts, index, metric) <= TL_VERDICT_NOISE)
    return NULL;
  for (guint i = 0; i < TL_N_SIDES; i++)
    shapes[i] = get_shape (self, index, metric, i);
  higher = shapes[TL_NEW].mean > shapes[TL_BASE].mean ? TL_NEW : TL_BASE;
  side = &self->sides[higher];
  change = (shapes[higher].mean - shapes[!higher].mean) * side->n_frames;

  cancel_common_spikes (&shapes[TL_BASE], &shapes[TL_NEW]);
  while (found < LEAST_SHARE * change
         && count < MIN (shapes[higher].n_spikes, MAX (FEW, side->n_frames / FEW_IN))
         && get_spike (&shapes[higher], count) > 2 * MAX (shapes[higher].usual, 0))
    {
      guint spike = shapes[higher].spikes[count].row;

      found += get_spike (&shapes[higher], count) - get_spike (&shapes[!higher], count);
      frames[count++] = (TlSortItem){ side->frames[spike], side->frames[spike] };
    }
  return change > 0 && found >= LEAST_SHARE * change ? name_frames (frames, count, higher) : NULL;
}
