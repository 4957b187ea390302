/* A sampled thread's callstacks over time, as a flame chart. Each column of pixels shows one sample, so
 * nothing is prepared, and names appear as symbols arrive. */

#include "base/text/tl-names.h"
#include "model/tl-scheduling.h"
#include "ui/timeline/tl-painter-private.h"
#include "ui/timeline/tl-picking.h"

#define NARROWEST_LABELLED 30

/* The bar that is growing in one lane. */
typedef struct
{
  const char *name;
  gboolean is_named; /* or else `name` is that of its module */
  int left;
} Bar;

typedef struct
{
  const TlPainter *painter;
  const TlSceneRow *row;
  Bar bars[TL_MAX_CHART_DEPTH];
  guint n_bars;
  gboolean is_waiting;
  guint32 path[TL_MAX_FRAMES]; /* addresses, innermost first */
} Chart;

static void
end_bars (Chart *self, guint n_kept, int right)
{
  const TlPainter *painter = self->painter;
  const TlPalette *palette = painter->palette;

  while (self->n_bars > n_kept)
    {
      const Bar *bar = &self->bars[--self->n_bars];
      int width = right - bar->left;
      TlBox box = { bar->left, tl_scene_get_lane_y (painter->scene, self->row, self->n_bars + 1),
                    width - (width > 3), self->row->lane_height - 1 };
      g_autofree char *name = width >= NARROWEST_LABELLED ? tl_name_shorten (bar->name) : NULL;

      tl_canvas_fill (painter->canvas, box,
                      self->is_waiting ? palette->wait_fill
                      : bar->is_named  ? tl_palette_get_for_name (palette, bar->name)
                                       : palette->plain_fill);
      box.x += 4;
      box.width -= 6;
      if (name != NULL
          && (box.width >= 3 * self->row->lane_height
              || tl_canvas_measure_text (painter->canvas, name, TL_TEXT_PLAIN) <= box.width))
        tl_canvas_draw_text (painter->canvas, name, box,
                             self->is_waiting ? palette->dim : palette->foreground, TL_TEXT_PLAIN);
    }
}

static Bar
make_bar (const TlSnapshot *snapshot, guint32 row, int left)
{
  const TlAddress *address = tl_snapshot_get_address (snapshot, row);
  const TlSymbol *symbol = tl_address_get_symbol (address);
  const char *function = symbol != NULL ? symbol->frames[symbol->n_frames - 1].function : NULL;
  const char *module = function == NULL ? tl_address_get_module_name (address, snapshot) : NULL;

  return (Bar){ function != NULL ? function : module != NULL ? module : "[unknown]", function != NULL, left };
}

/* The bars that the new stack shares with the last one go on. */
static void
change_stack (Chart *self, guint32 node, int x)
{
  const TlSnapshot *snapshot = self->painter->scene->snapshot;
  guint n_frames = 0, n_shown;

  for (; node != 0 && n_frames < TL_MAX_FRAMES; node = tl_snapshot_get_stack_node (snapshot, node)->caller)
    self->path[n_frames++] = tl_snapshot_get_stack_node (snapshot, node)->address;

  n_shown = MIN (n_frames, MIN (self->row->n_lanes - 1, TL_MAX_CHART_DEPTH));
  end_bars (self, n_shown, x);
  for (guint depth = 0; depth < n_shown; depth++)
    {
      Bar bar = make_bar (snapshot, self->path[n_frames - 1 - depth], x);

      if (depth < self->n_bars
          && (bar.name == self->bars[depth].name || g_str_equal (bar.name, self->bars[depth].name)))
        continue;
      end_bars (self, depth, x);
      self->bars[self->n_bars++] = bar;
    }
}

void
tl_paint_stacks (const TlPainter *self, const TlSceneRow *row)
{
  const TlScene *scene = self->scene;
  g_autofree Chart *chart = g_new0 (Chart, 1);
  guint32 shown = 0;

  chart->painter = self;
  chart->row = row;
  for (int x = tl_scene_get_left (scene); x < scene->width; x++)
    {
      gboolean is_waiting;
      guint32 sample = tl_scene_find_sample (scene, row, x, &is_waiting);
      guint32 stack =
          sample != TL_NO_ROW
              ? tl_sample_get_stack (tl_snapshot_get_sample (scene->snapshot, sample), scene->snapshot)
              : 0;

      if (is_waiting != chart->is_waiting)
        end_bars (chart, 0, x);
      if (stack != shown || is_waiting != chart->is_waiting)
        change_stack (chart, stack, x);
      chart->is_waiting = is_waiting;
      shown = stack;
    }

  end_bars (chart, 0, scene->width);
}
