#include "ui/details/tl-sample-gutter.h"

#include "base/text/tl-units.h"
#include "ui/state/tl-live-report.h"
#include "ui/widgets/tl-widgets.h"

#define WIDTH_IN_LINE_HEIGHTS 6

#define TL_TYPE_SAMPLE_GUTTER (tl_sample_gutter_get_type ())
G_DECLARE_FINAL_TYPE (TlSampleGutter, tl_sample_gutter, TL, SAMPLE_GUTTER, GtkSourceGutterRendererText)

typedef struct
{
  guint64 self, total;
} Counts;

struct _TlSampleGutter
{
  GtkSourceGutterRendererText parent_instance;

  char *recorded;
  GHashTable *counts; /* by line */
  guint64 most;
};

G_DEFINE_FINAL_TYPE (TlSampleGutter, tl_sample_gutter, GTK_SOURCE_TYPE_GUTTER_RENDERER_TEXT)

static void
on_answered (TlSampleGutter *self, TlLiveReport *live)
{
  const TlTable *table = tl_live_report_get_table (live);
  g_auto (TlRow) row = { 0 };

  g_hash_table_remove_all (self->counts);
  self->most = 1;
  for (guint32 i = 0; i < tl_live_report_get_n_rows (live); i++)
    {
      Counts counts;

      tl_table_get_row (table, i, &row);
      if (g_strcmp0 (tl_row_get (&row, table, "file").text, self->recorded) != 0)
        continue;

      counts = (Counts){ tl_row_get (&row, table, "samples").natural,
                         tl_row_get (&row, table, "total_samples").natural };
      self->most = MAX (self->most, counts.total);
      g_hash_table_insert (self->counts, GUINT_TO_POINTER ((guint) tl_row_get (&row, table, "line").natural),
                           g_memdup2 (&counts, sizeof counts));
    }

  gtk_widget_queue_draw (GTK_WIDGET (self));
}

static void
tl_sample_gutter_snapshot_line (GtkSourceGutterRenderer *renderer, GtkSnapshot *snapshot,
                                GtkSourceGutterLines *lines, guint line)
{
  TlSampleGutter *self = TL_SAMPLE_GUTTER (renderer);
  const Counts *counts = g_hash_table_lookup (self->counts, GUINT_TO_POINTER (line + 1));
  float width = (float) gtk_widget_get_width (GTK_WIDGET (self));
  g_autofree char *own = NULL, *total = NULL, *both = NULL;
  int y, height;

  if (counts == NULL)
    return;

  /* Debian 12's GtkSourceView lacks what replaces this. */
  G_GNUC_BEGIN_IGNORE_DEPRECATIONS
  gtk_source_gutter_lines_get_line_yrange (lines, line, GTK_SOURCE_GUTTER_RENDERER_ALIGNMENT_MODE_CELL, &y,
                                           &height);
  G_GNUC_END_IGNORE_DEPRECATIONS
  for (int is_own = 0; is_own < 2; is_own++)
    {
      float length = width * (float) (is_own ? counts->self : counts->total) / (float) self->most;

      gtk_snapshot_append_color (
          snapshot, &(GdkRGBA){ 1.0F, 0.47F, 0.0F, is_own ? 0.55F : 0.25F },
          &GRAPHENE_RECT_INIT (width - length, (float) y + 1, length, (float) height - 2));
    }

  own = tl_format_count (counts->self);
  total = tl_format_count (counts->total);
  both = g_strdup_printf ("%s (%s)", own, total);
  gtk_source_gutter_renderer_text_set_text (GTK_SOURCE_GUTTER_RENDERER_TEXT (self),
                                            counts->self == counts->total ? own : both, -1);
  GTK_SOURCE_GUTTER_RENDERER_CLASS (tl_sample_gutter_parent_class)
      ->snapshot_line (renderer, snapshot, lines, line);
}

static void
tl_sample_gutter_finalize (GObject *object)
{
  g_free (TL_SAMPLE_GUTTER (object)->recorded);
  g_hash_table_unref (TL_SAMPLE_GUTTER (object)->counts);

  G_OBJECT_CLASS (tl_sample_gutter_parent_class)->finalize (object);
}

static void
tl_sample_gutter_class_init (TlSampleGutterClass *class)
{
  G_OBJECT_CLASS (class)->finalize = tl_sample_gutter_finalize;
  GTK_SOURCE_GUTTER_RENDERER_CLASS (class)->snapshot_line = tl_sample_gutter_snapshot_line;
}

static void
tl_sample_gutter_init (TlSampleGutter *self)
{
  self->counts = g_hash_table_new_full (NULL, NULL, NULL, g_free);
}

void
tl_sample_gutter_attach (GtkSourceView *view, TlSelection *selection, const char *recorded)
{
  TlSampleGutter *self = g_object_new (TL_TYPE_SAMPLE_GUTTER, "xalign", 1.0, "xpad", 6, "css-classes",
                                       (const char *[]){ "heat", NULL }, NULL);
  int height;

  self->recorded = g_strdup (recorded);
  gtk_source_gutter_insert (gtk_source_view_get_gutter (view, GTK_TEXT_WINDOW_LEFT),
                            GTK_SOURCE_GUTTER_RENDERER (self), G_MININT16);
  gtk_source_gutter_renderer_text_measure (GTK_SOURCE_GUTTER_RENDERER_TEXT (self), "0", NULL, &height);
  gtk_widget_set_size_request (GTK_WIDGET (self), height * WIDTH_IN_LINE_HEIGHTS, -1);
  tl_live_report_set_option (tl_live_report_attach (self, selection, "profile", G_CALLBACK (on_answered)),
                             TL_OPTION_BY, "line");
}
