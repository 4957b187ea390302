#include "ui/draw/tl-flame-graph.h"

#include <glib/gi18n.h>

#include "base/text/tl-pattern.h"
#include "base/text/tl-text.h"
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
dup_name (const TlCallNode *node)
{
  g_autofree char *name = tl_text_dup_excerpt (node->depth >= 0 ? node->name : _ ("All"), LONGEST_NAME);

  return node->is_inlined ? g_strdup_printf (_ ("%s, inlined"), name) : g_steal_pointer (&name);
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
choose_color (const TlPalette *palette, const TlCallNode *node)
{
  double change =
      ((double) node->total - node->base_total) / MAX (MAX ((double) node->total, node->base_total), 1);

  return !node->is_compared ? tl_palette_get_for_name (palette, node->name)
                            : tl_color_blend (palette->muted_fill, change > 0 ? GROWN : SHRUNK,
                                              (guint) (MIN (2 * ABS (change), 1) * STRONGEST_TINT));
}

static void
paint_bar (TlFlameGraph *self, TlCanvas *canvas, const TlCallNode *node, TlBox box)
{
  const TlPalette *palette = tl_canvas_get_palette (canvas);
  gboolean is_muted =
      node->depth < 0 || node->depth < self->zoomed->depth || !tl_pattern_match (self->highlight, node->name);
  TlBox room = { box.x + 4, box.y, box.width - 6, box.height };

  tl_canvas_fill (canvas, box, is_muted ? palette->muted_fill : choose_color (palette, node));
  if (box.width >= NARROWEST_LABELLED)
    {
      g_autofree char *name = dup_name (node);
      int used = tl_canvas_draw_text (canvas, name, room, is_muted ? palette->dim : palette->foreground,
                                      TL_TEXT_PLAIN)
                 + 8;
      g_autofree char *total = room.width - used > box.height * 3 ? dup_total (self, node) : NULL;

      if (total != NULL)
        tl_canvas_draw_text (canvas, total, (TlBox){ room.x + used, room.y, room.width - used, room.height },
                             palette->dim_on_fill, TL_TEXT_PLAIN);
    }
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
  g_autofree char *name = dup_name (node);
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
on_pressed (TlFlameGraph *self, int n_presses, double x, double y)
{
  const TlCallNode *node = pick (self, x, y);

  gtk_widget_grab_focus (GTK_WIDGET (self));
  select_node (self, node);
  if (node != NULL && (n_presses == 2 || node->depth < self->zoomed->depth))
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

void
tl_flame_graph_set_table (TlFlameGraph *self, TlTable *table)
{
  g_autoptr (TlTable) previous = g_steal_pointer (&self->table);

  self->table = table != NULL ? tl_table_ref (table) : NULL;
  self->root = table != NULL ? tl_call_table_get_root (table) : NULL;
  self->selected = NULL;
  zoom_to (self, find_counterpart (self->root, self->zoomed));
}

void
tl_flame_graph_set_highlight (TlFlameGraph *self, const char *text)
{
  g_clear_pointer (&self->highlight, g_pattern_spec_free);
  self->highlight = tl_pattern_new_anywhere (*text != '\0' ? text : NULL);
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

static void
tl_flame_graph_size_allocate (GtkWidget *widget, int width, int height, int baseline)
{
  lay_out (TL_FLAME_GRAPH (widget));
}

static void
tl_flame_graph_finalize (GObject *object)
{
  TlFlameGraph *self = TL_FLAME_GRAPH (object);

  g_clear_pointer (&self->table, tl_table_unref);
  g_clear_pointer (&self->highlight, g_pattern_spec_free);
  g_array_unref (self->bars);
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
  self->bars = g_array_new (FALSE, FALSE, sizeof (Bar));
  tl_drawing_add_controller (self, gtk_gesture_click_new (), "pressed", G_CALLBACK (on_pressed));
  tl_drawing_add_controller (self, gtk_event_controller_key_new (), "key-pressed", G_CALLBACK (on_key));
  tl_drawing_add_controller (self, gtk_event_controller_scroll_new (GTK_EVENT_CONTROLLER_SCROLL_VERTICAL),
                             "scroll", G_CALLBACK (on_scroll));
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
