#include "ui/details/tl-sample-gutter.h"

#include <glib/gi18n.h>

#include "base/text/tl-units.h"
#include "ui/state/tl-live-report.h"
#include "ui/widgets/tl-widgets.h"

#define WIDTH_IN_LINE_HEIGHTS 7

/* A line is tinted from this share of the samples of the file's hottest. */
#define HOT_SHARE 0.25

typedef struct
{
  char *recorded;
  GHashTable *texts; /* by line */
} Counts;

typedef struct
{
  guint line;
  guint64 self, total;
} Line;

static void
counts_free (gpointer data)
{
  Counts *self = data;

  g_free (self->recorded);
  g_hash_table_unref (self->texts);
  g_free (self);
}

static GArray *
list_lines (const TlTable *table, const char *recorded)
{
  GArray *lines = g_array_new (FALSE, FALSE, sizeof (Line));
  g_auto (TlRow) row = { 0 };

  for (guint32 i = 0; table != NULL && i < tl_table_get_n_rows (table); i++)
    {
      tl_table_get_row (table, i, &row);
      if (g_strcmp0 (tl_row_get (&row, table, "file").text, recorded) == 0)
        g_array_append_val (lines, ((Line){ (guint) tl_row_get (&row, table, "line").natural,
                                            tl_row_get (&row, table, "samples").natural,
                                            tl_row_get (&row, table, "total_samples").natural }));
    }
  return lines;
}

static void
tint (GtkTextBuffer *buffer, guint line)
{
  GtkTextIter start, end;

  gtk_text_buffer_get_iter_at_line (buffer, &start, (int) CLAMP (line, 1, G_MAXINT) - 1);
  end = start;
  gtk_text_iter_forward_line (&end);
  gtk_text_buffer_apply_tag_by_name (buffer, "hot", &start, &end);
}

static void
on_answered (GtkSourceGutterRenderer *renderer, TlLiveReport *live)
{
  Counts *self = g_object_get_data (G_OBJECT (renderer), "counts");
  GtkTextBuffer *buffer = GTK_TEXT_BUFFER (gtk_source_gutter_renderer_get_buffer (renderer));
  g_autoptr (GArray) lines = list_lines (tl_live_report_get_table (live), self->recorded);
  GtkTextIter start, end;
  guint64 most = 0;

  g_hash_table_remove_all (self->texts);
  gtk_text_buffer_get_bounds (buffer, &start, &end);
  gtk_text_buffer_remove_tag_by_name (buffer, "hot", &start, &end);
  for (guint i = 0; i < lines->len; i++)
    most = MAX (most, g_array_index (lines, Line, i).self);
  for (guint i = 0; i < lines->len; i++)
    {
      const Line *line = &g_array_index (lines, Line, i);
      g_autofree char *own = tl_format_count (line->self);
      g_autofree char *total = tl_format_count (line->total);

      g_hash_table_insert (self->texts, GUINT_TO_POINTER (line->line),
                           line->self == line->total ? g_strdup (own)
                                                     : g_strdup_printf ("%s (%s)", own, total));
      if (line->self > 0 && (double) line->self >= HOT_SHARE * (double) most)
        tint (buffer, line->line);
    }
  gtk_widget_queue_draw (GTK_WIDGET (renderer));
}

static void
on_query (GtkSourceGutterRendererText *renderer, GtkSourceGutterLines *lines, guint line, Counts *self)
{
  const char *text = g_hash_table_lookup (self->texts, GUINT_TO_POINTER (line + 1));

  gtk_source_gutter_renderer_text_set_text (renderer, text != NULL ? text : "", -1);
}

void
tl_sample_gutter_attach (GtkSourceView *view, TlSelection *selection, const char *recorded)
{
  GtkSourceGutterRenderer *renderer = gtk_source_gutter_renderer_text_new ();
  Counts *self = g_new (Counts, 1);
  int height;

  *self = (Counts){ g_strdup (recorded), g_hash_table_new_full (NULL, NULL, NULL, g_free) };
  g_object_set_data_full (G_OBJECT (renderer), "counts", self, counts_free);
  g_signal_connect (renderer, "query-data", G_CALLBACK (on_query), self);
  gtk_text_buffer_create_tag (gtk_text_view_get_buffer (GTK_TEXT_VIEW (view)), "hot",
                              "paragraph-background-rgba", &(GdkRGBA){ 1.0F, 0.47F, 0.0F, 0.2F }, NULL);
  gtk_widget_add_css_class (GTK_WIDGET (renderer), "accent");
  gtk_source_gutter_insert (gtk_source_view_get_gutter (view, GTK_TEXT_WINDOW_LEFT), renderer, G_MININT16);
  gtk_source_gutter_renderer_text_measure (GTK_SOURCE_GUTTER_RENDERER_TEXT (renderer), "0", NULL, &height);
  g_object_set (renderer, "xalign", 1.0, "xpad", 6, "width-request", height * WIDTH_IN_LINE_HEIGHTS,
                "tooltip-text", _ ("Samples in the line itself, and in brackets with those in what it calls"),
                NULL);
  tl_live_report_set_option (tl_live_report_attach (renderer, selection, "profile", G_CALLBACK (on_answered)),
                             TL_OPTION_BY, "line");
}
