/* How many of a row's lanes have something to see in the view. A fit is kept until it is forgotten, so that
 * rows hold still while the view glides. */

#include "model/tl-stripes.h"
#include "ui/timeline/tl-scene.h"

/* Below these, a lane is shown only if it has a slice this many pixels wide. */
#define ALWAYS_SHOWN_LANES 3
#define NARROWEST_LEGIBLE 4

/* Fitting reads every lane, so a trace with more rows than this keeps their usual heights. */
#define MOST_FITTED_ROWS 4000
#define MOST_FITTED_LANES 256

typedef union
{
  struct
  {
    guint16 n_in_view;
    guint16 n_legible; /* never 0, so neither is `packed` */
  };
  guint32 packed;
} Fit;

static Fit
measure (const TlScene *self, const TlSceneRow *row)
{
  Fit fit = { { 0, 1 } };

  for (guint lane = 0; lane < MIN (row->contents.n_lanes, MOST_FITTED_LANES); lane++)
    {
      TlStripe longest;

      if (tl_lane_view_get_stripes (&row->contents.lanes[lane], self->view, 1, &longest) == 0)
        continue;

      fit.n_in_view = lane + 1;
      if (lane < ALWAYS_SHOWN_LANES
          || (double) longest.duration >= NARROWEST_LEGIBLE * tl_scene_get_ns_per_pixel (self))
        fit.n_legible = lane + 1;
    }

  return fit;
}

void
tl_scene_fit_row (TlScene *self, TlSceneRow *row)
{
  Fit fit = { .packed = tl_id_map_lookup (&self->fits, row->key) };

  if (self->all_rows->len > MOST_FITTED_ROWS || self->width == 0)
    return;

  if (fit.packed == 0)
    fit = measure (self, row);
  tl_id_map_insert (&self->fits, row->key, fit.packed);
  if (fit.n_in_view < MOST_FITTED_LANES)
    row->n_lanes_in_view = fit.n_in_view;
  row->n_lanes = MIN (row->n_lanes, fit.n_legible);
  row->is_empty = row->n_lanes_in_view == 0 && row->gaps < 0;
}

void
tl_scene_forget_fits (TlScene *self, TlRowKey steady)
{
  g_auto (TlIdMap) old = self->fits;
  int last_kept = tl_scene_find_position (self, steady);

  /* A heading is shown only with a member, so its first one stays too. */
  if (last_kept >= 0 && (guint) last_kept + 1 < self->rows->len
      && ((TlSceneRow *) g_ptr_array_index (self->rows, last_kept + 1))->group == steady)
    last_kept++;

  self->fits = (TlIdMap){ 0 };
  for (int i = 0; i <= last_kept; i++)
    {
      const TlSceneRow *row = g_ptr_array_index (self->rows, i);
      Fit fit = { .packed = tl_id_map_lookup (&old, row->key) };

      if (fit.packed == 0)
        continue;

      /* The steady row itself may grow, since that only moves what is below it. */
      if (i == last_kept)
        {
          Fit now = measure (self, row);

          fit = (Fit){ { MAX (now.n_in_view, fit.n_in_view > 0), MAX (now.n_legible, fit.n_legible) } };
        }
      tl_id_map_insert (&self->fits, row->key, fit.packed);
    }

  /* Nor may a row that was folded away come back above it. */
  for (guint i = 0; last_kept >= 0 && i < self->all_rows->len; i++)
    {
      const TlSceneRow *row = &g_array_index (self->all_rows, TlSceneRow, i);

      if (row->is_empty && (row->is_pinned || row < (TlSceneRow *) g_ptr_array_index (self->rows, last_kept))
          && steady != TL_EMPTY_ROWS_KEY)
        tl_id_map_insert (&self->fits, row->key, (Fit){ { 0, 1 } }.packed);
    }
}
