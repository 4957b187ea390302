#include "ui/draw/tl-flame-graph.h"

#include <glib/gi18n.h>

#include "base/text/tl-names.h"
#include "base/text/tl-pattern.h"
#include "base/text/tl-text.h"
#include "model/tl-waits.h"
#include "ui/draw/tl-code-colors.h"
#include "ui/widgets/tl-widgets.h"

#define NARROWEST_LABELLED 24
#define LONGEST_NAME 400

#define GROWN 0xffe66100
#define SHRUNK 0xff1c71d8
#define STRONGEST_TINT 160

typedef struct
{
  const TlCallNode *node;
  int left, right;
} Bar;

struct _TlFlameGraph
{
  TlDrawing parent_instance;

  TlTable *table;
  const TlCallNode *root;
  const TlCallNode *zoomed; /* fills the width */
  const TlCallNode *selected;
  GArray *bars; /* of the nodes that are at least a pixel wide */
  GPatternSpec *highlight;
  guint8 *is_matched;  /* by node, while there is a highlight */
  guint64 matched;     /* the weight in or below those nodes */
  GHashTable *origins; /* NULL unless the nodes are functions */
  GtkAdjustment *scroll;
};

G_DEFINE_FINAL_TYPE (TlFlameGraph, tl_flame_graph, TL_TYPE_DRAWING)

static guint node_selected;

static int
get_top (TlFlameGraph *self, const TlCallNode *node)
{
  return (node->depth + 1) * tl_drawing_get_line_height (self);
}

static void
add_bars (TlFlameGraph *self, const TlCallNode *node, double left, double pixels_per_unit)
{
  Bar bar = { node, (int) left, (int) (left + (double) node->total * pixels_per_unit) };

  g_array_append_val (self->bars, bar);
  for (node = node->first_child; node != NULL && (double) node->total * pixels_per_unit >= 1;
       node = node->next)
    {
      add_bars (self, node, left, pixels_per_unit);
      left += (double) node->total * pixels_per_unit;
    }
}

static void
lay_out (TlFlameGraph *self)
{
  int width = gtk_widget_get_width (GTK_WIDGET (self)), page = gtk_widget_get_height (GTK_WIDGET (self));
  int line_height = tl_drawing_get_line_height (self), height = page;

  g_array_set_size (self->bars, 0);
  if (self->zoomed != NULL)
    {
      for (const TlCallNode *node = self->zoomed->parent; node != NULL; node = node->parent)
        g_array_append_vals (self->bars, &(Bar){ node, 0, width }, 1);
      add_bars (self, self->zoomed, 0, width / (double) MAX (self->zoomed->total, 1));
    }

  for (guint i = 0; i < self->bars->len; i++)
    height = MAX (height, get_top (self, g_array_index (self->bars, Bar, i).node) + line_height);
  gtk_adjustment_configure (self->scroll, gtk_adjustment_get_value (self->scroll), 0, height, line_height,
                            page * 0.9, page);
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

static char *
dup_name (const TlCallNode *node, gboolean is_short)
{
  g_autofree char *brief = node->depth < 0 ? g_strdup (_ ("All"))
                           : is_short      ? tl_name_shorten (node->name)
                                           : g_strdup (node->name);
  g_autofree char *name = tl_text_dup_excerpt (brief, LONGEST_NAME);

  return node->is_inlined && !is_short ? g_strdup_printf (_ ("%s, inlined"), name) : g_steal_pointer (&name);
}

static char *
dup_total (TlFlameGraph *self, const TlCallNode *node)
{
  const TlSchema *schema = self->table->schema;
  g_autofree char *total = tl_cell_to_string (tl_cell_uint (node->total),
                                              schema->columns[tl_schema_find_column (schema, "total")].unit);

  if (!node->is_compared)
    return g_steal_pointer (&total);
  return node->base_total > 0
             ? g_strdup_printf (_ ("%s, %+.0f%%"), total, 100 * ((double) node->total / node->base_total - 1))
             : g_strdup_printf (_ ("%s, new"), total);
}

/* Orange and blue differ for every kind of colour vision. Labels carry the sign too. */
static TlColor
choose_color (TlFlameGraph *self, const TlPalette *palette, const TlCallNode *node)
{
  double change =
      ((double) node->total - node->base_total) / MAX (MAX ((double) node->total, node->base_total), 1);

  if (!node->is_compared && self->origins != NULL)
    return tl_color_for_code (palette, self->origins, node->module, node->name);
  if (!node->is_compared && self->origins == NULL && tl_name_is_wait (node->name))
    return palette->plain_fill;

  return !node->is_compared ? tl_palette_get_for_name (palette, node->name)
                            : tl_color_blend (palette->muted_fill, change > 0 ? GROWN : SHRUNK,
                                              (guint) (MIN (2 * ABS (change), 1) * STRONGEST_TINT));
}

static void
paint_label (TlFlameGraph *self, TlCanvas *canvas, const TlCallNode *node, TlBox room, TlColor color)
{
  g_autofree char *name = dup_name (node, TRUE);
  int width = tl_canvas_measure_text (canvas, name, TL_TEXT_PLAIN);
  g_autofree char *other = width > room.width ? tl_name_dup_last_part (name) : dup_total (self, node);
  int other_width = tl_canvas_measure_text (canvas, other, TL_TEXT_PLAIN);

  if (width <= room.width)
    tl_canvas_draw_text (canvas, name, room, color, TL_TEXT_PLAIN);
  else if (other_width <= room.width || room.width >= 3 * room.height)
    tl_canvas_draw_text (canvas, other, room, color, TL_TEXT_PLAIN);
  if (width + 8 + other_width <= room.width)
    tl_canvas_draw_text (canvas, other, (TlBox){ room.x + width + 8, room.y, other_width, room.height },
                         tl_canvas_get_palette (canvas)->dim_on_fill, TL_TEXT_PLAIN);
}

static char *
dup_matched_share (TlFlameGraph *self)
{
  return g_strdup_printf (_ ("Matched: %.1f%%"),
                          100.0 * (double) self->matched / (double) MAX (self->root->total, 1));
}

/* The root's bar has room for the legend, or for how much the highlight matches. */
static void
paint_key (TlFlameGraph *self, TlCanvas *canvas, TlBox room)
{
  g_autofree char *share = self->is_matched != NULL ? dup_matched_share (self) : NULL;

  if (share != NULL)
    tl_canvas_draw_text (canvas, share, room, tl_canvas_get_palette (canvas)->foreground,
                         TL_TEXT_BOLD | TL_TEXT_RIGHT);
  else if (self->origins != NULL && !self->root->is_compared && room.width > 30 * room.height)
    tl_paint_code_legend (canvas, room);
}

static void
paint_bar (TlFlameGraph *self, TlCanvas *canvas, const TlCallNode *node, TlBox box)
{
  const TlPalette *palette = tl_canvas_get_palette (canvas);
  gboolean is_muted = node->depth < 0 || node->depth < self->zoomed->depth
                      || (self->is_matched != NULL && !self->is_matched[node->index]);
  TlBox room = { box.x + 4, box.y, box.width - 6, box.height };

  tl_canvas_fill (canvas, box, is_muted ? palette->muted_fill : choose_color (self, palette, node));
  if (box.width >= NARROWEST_LABELLED)
    paint_label (self, canvas, node, room, is_muted ? palette->dim : palette->foreground);
  if (node->depth < 0)
    paint_key (self, canvas, room);
  if (node == self->selected)
    tl_canvas_outline (canvas, box, MIN (box.width, 2), palette->foreground);
}

static TlBox
get_box (TlFlameGraph *self, const Bar *bar)
{
  return (TlBox){ bar->left, get_top (self, bar->node) - (int) gtk_adjustment_get_value (self->scroll),
                  MAX (bar->right - bar->left - 1, 1), tl_drawing_get_line_height (self) - 1 };
}

static void
tl_flame_graph_paint (TlDrawing *drawing, TlCanvas *canvas)
{
  TlFlameGraph *self = TL_FLAME_GRAPH (drawing);

  if (self->table != NULL && self->root == NULL)
    tl_canvas_draw_notice (canvas, _ ("None"));
  for (guint i = 0; i < self->bars->len; i++)
    {
      const Bar *bar = &g_array_index (self->bars, Bar, i);
      TlBox box = get_box (self, bar);

      if (box.y + box.height > 0 && box.y < tl_canvas_get_bounds (canvas).height)
        paint_bar (self, canvas, bar->node, box);
    }
}

static const TlCallNode *
pick (TlFlameGraph *self, double x, double y)
{
  for (guint i = 0; i < self->bars->len; i++)
    {
      TlBox box = get_box (self, &g_array_index (self->bars, Bar, i));

      if (x >= box.x && x < box.x + box.width + 1 && y >= box.y && y < box.y + box.height + 1)
        return g_array_index (self->bars, Bar, i).node;
    }

  return NULL;
}

static char *
describe_node (TlFlameGraph *self, const TlCallNode *node)
{
  g_autofree char *whole = dup_name (node, FALSE);
  g_autofree char *name =
      node->module != NULL ? g_strjoin (" — ", whole, node->module, NULL) : g_strdup (whole);
  g_autofree char *total = dup_total (self, node);

  /* Translators: a name, its time or size, and its share of the whole. */
  return g_strdup_printf (_ ("%s\n%s, %.1f%% of all"), name, total,
                          100.0 * (double) node->total / (double) MAX (self->root->total, 1));
}

static char *
tl_flame_graph_describe (TlDrawing *drawing, int x, int y)
{
  const TlCallNode *node = pick (TL_FLAME_GRAPH (drawing), x, y);

  return node != NULL ? describe_node (TL_FLAME_GRAPH (drawing), node) : NULL;
}

static gboolean
is_drawn (TlFlameGraph *self, const TlCallNode *node)
{
  for (guint i = 0; i < self->bars->len; i++)
    if (g_array_index (self->bars, Bar, i).node == node)
      return TRUE;
  return FALSE;
}

static void
zoom_to (TlFlameGraph *self, const TlCallNode *node)
{
  self->zoomed = node;
  lay_out (self);
}

static void
select_node (TlFlameGraph *self, const TlCallNode *node)
{
  g_autofree char *description = NULL;

  if (node == NULL)
    return;
  if (!is_drawn (self, node))
    zoom_to (self, node);

  self->selected = node;
  description = describe_node (self, node);
  tl_drawing_set_description (self, description);
  gtk_adjustment_clamp_page (self->scroll, get_top (self, node),
                             get_top (self, node) + tl_drawing_get_line_height (self));
  gtk_widget_queue_draw (GTK_WIDGET (self));
  g_signal_emit (self, node_selected, 0, node);
}

static void
on_pressed (TlFlameGraph *self, int n_presses, double x, double y, GtkGestureSingle *click)
{
  const TlCallNode *node = pick (self, x, y);

  gtk_widget_grab_focus (GTK_WIDGET (self));
  select_node (self, node);
  if (node != NULL && gtk_gesture_single_get_current_button (click) == GDK_BUTTON_PRIMARY
      && (n_presses == 2 || node->depth < self->zoomed->depth))
    zoom_to (self, node);
}

static const TlCallNode *
find_previous (const TlCallNode *node)
{
  const TlCallNode *sibling = node->parent != NULL ? node->parent->first_child : NULL;

  while (sibling != NULL && sibling->next != node)
    sibling = sibling->next;
  return sibling;
}

static gboolean
on_key (TlFlameGraph *self, guint key, guint code, GdkModifierType modifiers)
{
  const TlCallNode *node = self->selected != NULL ? self->selected : self->root;

  if (node == NULL || modifiers & (GDK_CONTROL_MASK | GDK_ALT_MASK))
    return FALSE;

  if (key == GDK_KEY_Up)
    select_node (self, node->parent);
  else if (key == GDK_KEY_Down)
    select_node (self, node->first_child);
  else if (key == GDK_KEY_Left)
    select_node (self, find_previous (node));
  else if (key == GDK_KEY_Right)
    select_node (self, node->next);
  else if (key == GDK_KEY_Return || key == GDK_KEY_KP_Enter)
    zoom_to (self, node);
  else if (key == GDK_KEY_Escape || key == GDK_KEY_Home)
    zoom_to (self, self->root);
  else
    return FALSE;
  return TRUE;
}

static gboolean
on_scroll (TlFlameGraph *self, double dx, double dy, GtkEventControllerScroll *controller)
{
  if (gtk_event_controller_scroll_get_unit (controller) == GDK_SCROLL_UNIT_WHEEL)
    dy *= 3 * tl_drawing_get_line_height (self);
  gtk_adjustment_set_value (self->scroll, gtk_adjustment_get_value (self->scroll) + dy);
  return TRUE;
}

/* The node under @root whose path has the most in common with that of @old. */
static const TlCallNode *
find_counterpart (const TlCallNode *root, const TlCallNode *old)
{
  const TlCallNode *parent;

  if (root == NULL || old == NULL || old->parent == NULL)
    return root;

  parent = find_counterpart (root, old->parent);
  for (const TlCallNode *child = parent->first_child; child != NULL; child = child->next)
    if (child->depth == old->depth && g_str_equal (child->name, old->name))
      return child;
  return parent;
}

/* A match below a match counts once. */
static void
match_nodes (TlFlameGraph *self)
{
  guint32 n_nodes = self->root != NULL ? self->table->source->storage.len : 0;
  g_autoptr (GHashTable) verdicts = g_hash_table_new (NULL, NULL);
  g_autofree guint8 *is_covered = NULL;
  g_autofree char *share = NULL;

  g_clear_pointer (&self->is_matched, g_free);
  self->matched = 0;
  if (self->highlight == NULL || n_nodes == 0)
    return;

  self->is_matched = g_new0 (guint8, n_nodes);
  is_covered = g_new0 (guint8, n_nodes);
  for (guint32 i = 1; i < n_nodes; i++)
    {
      const TlCallNode *node = tl_vector_at (&self->table->source->storage, i);
      gpointer verdict;

      if (!g_hash_table_lookup_extended (verdicts, node->name, NULL, &verdict))
        {
          verdict = GINT_TO_POINTER (tl_pattern_match (self->highlight, node->name));
          g_hash_table_insert (verdicts, (gpointer) node->name, verdict);
        }
      self->is_matched[i] = verdict != NULL;
      is_covered[i] = self->is_matched[i] || is_covered[node->parent->index];
      self->matched += is_covered[i] ? node->weight : 0;
    }

  share = dup_matched_share (self);
  tl_drawing_set_description (self, share);
}

static gboolean
has_functions (const TlCallNode *root)
{
  for (guint i = 0; root != NULL && i < 100; root = tl_call_node_get_successor (root), i++)
    if (root->module != NULL)
      return TRUE;

  return FALSE;
}

const TlCallNode *
tl_flame_graph_get_selected (TlFlameGraph *self)
{
  return self->selected;
}

void
tl_flame_graph_focus_selected (TlFlameGraph *self)
{
  zoom_to (self, self->selected != NULL ? self->selected : self->root);
}

void
tl_flame_graph_set_table (TlFlameGraph *self, TlTable *table)
{
  g_autoptr (TlTable) previous = g_steal_pointer (&self->table);

  self->table = table != NULL ? tl_table_ref (table) : NULL;
  self->root = table != NULL ? tl_call_table_get_root (table) : NULL;
  self->selected = NULL;
  g_clear_pointer (&self->origins, g_hash_table_unref);
  if (has_functions (self->root))
    self->origins = tl_code_origins_new (table->snapshot);
  match_nodes (self);
  zoom_to (self, find_counterpart (self->root, self->zoomed));
}

void
tl_flame_graph_set_highlight (TlFlameGraph *self, const char *text)
{
  g_clear_pointer (&self->highlight, g_pattern_spec_free);
  self->highlight = tl_pattern_new_anywhere (*text != '\0' ? text : NULL);
  match_nodes (self);
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

static void
tl_flame_graph_size_allocate (GtkWidget *widget, int width, int height, int baseline)
{
  lay_out (TL_FLAME_GRAPH (widget));
  tl_widget_place_popover (widget);
}

static void
tl_flame_graph_finalize (GObject *object)
{
  TlFlameGraph *self = TL_FLAME_GRAPH (object);

  g_clear_pointer (&self->table, tl_table_unref);
  g_clear_pointer (&self->highlight, g_pattern_spec_free);
  g_array_unref (self->bars);
  g_free (self->is_matched);
  g_clear_pointer (&self->origins, g_hash_table_unref);
  g_object_unref (self->scroll);
  G_OBJECT_CLASS (tl_flame_graph_parent_class)->finalize (object);
}

static void
tl_flame_graph_class_init (TlFlameGraphClass *class)
{
  G_OBJECT_CLASS (class)->finalize = tl_flame_graph_finalize;
  GTK_WIDGET_CLASS (class)->size_allocate = tl_flame_graph_size_allocate;
  TL_DRAWING_CLASS (class)->paint = tl_flame_graph_paint;
  TL_DRAWING_CLASS (class)->describe = tl_flame_graph_describe;
  node_selected = g_signal_new ("node-selected", TL_TYPE_FLAME_GRAPH, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                G_TYPE_NONE, 1, G_TYPE_POINTER);
}

static void
tl_flame_graph_init (TlFlameGraph *self)
{
  gpointer click =
      tl_drawing_add_controller (self, gtk_gesture_click_new (), "pressed", G_CALLBACK (on_pressed));

  /* Any button selects, and before the context menu opens. */
  gtk_gesture_single_set_button (click, 0);
  gtk_event_controller_set_propagation_phase (click, GTK_PHASE_CAPTURE);
  tl_drawing_add_controller (self, gtk_event_controller_key_new (), "key-pressed", G_CALLBACK (on_key));
  tl_drawing_add_controller (self, gtk_event_controller_scroll_new (GTK_EVENT_CONTROLLER_SCROLL_VERTICAL),
                             "scroll", G_CALLBACK (on_scroll));
  self->bars = g_array_new (FALSE, FALSE, sizeof (Bar));
  tl_widget_set_accessible_name (self, _ ("Flame Graph"));
}

GtkWidget *
tl_flame_graph_new (GtkAdjustment *scroll)
{
  TlFlameGraph *self = g_object_new (TL_TYPE_FLAME_GRAPH, "hexpand", TRUE, NULL);

  self->scroll = g_object_ref_sink (scroll);
  g_signal_connect_object (scroll, "value-changed", G_CALLBACK (gtk_widget_queue_draw), self,
                           G_CONNECT_SWAPPED);
  return GTK_WIDGET (self);
}
