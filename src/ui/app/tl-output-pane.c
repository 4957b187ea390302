#include "ui/app/tl-output-pane.h"

#include <glib/gi18n.h>

#define UPDATE_INTERVAL_MS 100
/* Only the end of a long output is kept, so that a talkative program slows neither itself nor the window. */
#define MAX_LENGTH 100000
#define MAX_LINE_LENGTH 1000

struct _TlOutputPane
{
  AdwBin parent_instance;

  TlProgramRecorder *recorder;
  GString *pending;
  guint update;
  int column;

  GtkExpander *expander;
  GtkLabel *outcome;
  GtkTextView *view;
  GtkTextMark *end;
};

G_DEFINE_FINAL_TYPE (TlOutputPane, tl_output_pane, ADW_TYPE_BIN)

/* Drops escape sequences and control characters, and breaks lines that would take long to lay out. */
static char *
make_plain (TlOutputPane *self, const char *text)
{
  g_autoptr (GRegex) controls = g_regex_new ("\\e\\[[0-?]*[ -/]*[@-~]|[^\\P{Cc}\\n\\t]", 0, 0, NULL);
  g_autofree char *plain = g_regex_replace_literal (controls, text, -1, 0, "", 0, NULL);
  GString *lines = g_string_new (NULL);

  for (const char *at = plain; at != NULL && *at != '\0'; at = g_utf8_next_char (at))
    {
      self->column = *at == '\n' ? 0 : self->column + 1;
      if (self->column > MAX_LINE_LENGTH)
        {
          g_string_append_c (lines, '\n');
          self->column = 1;
        }
      g_string_append_unichar (lines, g_utf8_get_char (at));
    }
  return g_string_free (lines, FALSE);
}

static gboolean
on_update (gpointer data)
{
  TlOutputPane *self = data;
  GtkTextBuffer *buffer = gtk_text_view_get_buffer (self->view);
  GtkAdjustment *scroll = gtk_scrollable_get_vadjustment (GTK_SCROLLABLE (self->view));
  gboolean was_at_end = gtk_adjustment_get_value (scroll) + 2 * gtk_adjustment_get_page_size (scroll)
                        >= gtk_adjustment_get_upper (scroll);
  g_autofree char *text = make_plain (self, self->pending->str);
  GtkTextIter start, end;

  if (gtk_text_buffer_get_char_count (buffer) == 0)
    gtk_expander_set_expanded (self->expander, TRUE);
  gtk_text_buffer_get_end_iter (buffer, &end);
  gtk_text_buffer_insert (buffer, &end, text, -1);
  gtk_text_buffer_get_start_iter (buffer, &start);
  gtk_text_buffer_get_iter_at_offset (buffer, &end,
                                      MAX (gtk_text_buffer_get_char_count (buffer) - MAX_LENGTH, 0));
  gtk_text_buffer_delete (buffer, &start, &end);
  if (was_at_end)
    gtk_text_view_scroll_mark_onscreen (self->view, self->end);
  g_string_truncate (self->pending, 0);
  self->update = 0;
  return G_SOURCE_REMOVE;
}

static void
on_output (TlOutputPane *self, const char *text)
{
  g_string_append (self->pending, text);
  if (self->pending->len > MAX_LENGTH)
    g_string_erase (self->pending, 0,
                    g_utf8_find_next_char (self->pending->str + self->pending->len - MAX_LENGTH / 2, NULL)
                        - self->pending->str);
  if (self->update == 0)
    self->update = g_timeout_add (UPDATE_INTERVAL_MS, on_update, self);
}

static void
let_go (TlOutputPane *self)
{
  if (self->recorder != NULL)
    g_signal_handlers_disconnect_by_data (self->recorder, self);
  g_clear_object (&self->recorder);
  g_clear_handle_id (&self->update, g_source_remove);
}

void
tl_output_pane_follow (TlOutputPane *self, TlProgramRecorder *recorder)
{
  let_go (self);
  gtk_widget_set_visible (GTK_WIDGET (self), recorder != NULL);
  if (recorder == NULL)
    return;

  self->recorder = g_object_ref (recorder);
  g_string_truncate (self->pending, 0);
  gtk_text_buffer_set_text (gtk_text_view_get_buffer (self->view), "", 0);
  gtk_expander_set_expanded (self->expander, FALSE);
  gtk_label_set_text (self->outcome, _ ("Running"));
  g_signal_connect_swapped (recorder, "output", G_CALLBACK (on_output), self);
}

void
tl_output_pane_finish (TlOutputPane *self)
{
  g_autofree char *outcome = self->recorder != NULL ? tl_program_recorder_dup_outcome (self->recorder) : NULL;

  gtk_label_set_text (self->outcome, outcome != NULL ? outcome : "");
}

static void
tl_output_pane_dispose (GObject *object)
{
  let_go (TL_OUTPUT_PANE (object));
  G_OBJECT_CLASS (tl_output_pane_parent_class)->dispose (object);
}

static void
tl_output_pane_finalize (GObject *object)
{
  g_string_free (TL_OUTPUT_PANE (object)->pending, TRUE);
  G_OBJECT_CLASS (tl_output_pane_parent_class)->finalize (object);
}

static void
tl_output_pane_class_init (TlOutputPaneClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (class);

  G_OBJECT_CLASS (class)->dispose = tl_output_pane_dispose;
  G_OBJECT_CLASS (class)->finalize = tl_output_pane_finalize;
  gtk_widget_class_set_template_from_resource (widget_class,
                                               "/io/github/tracelathe/Tracelathe/tl-output-pane.ui");
  gtk_widget_class_bind_template_child (widget_class, TlOutputPane, expander);
  gtk_widget_class_bind_template_child (widget_class, TlOutputPane, outcome);
  gtk_widget_class_bind_template_child (widget_class, TlOutputPane, view);
}

static void
tl_output_pane_init (TlOutputPane *self)
{
  GtkTextIter end;

  gtk_widget_init_template (GTK_WIDGET (self));
  self->pending = g_string_new (NULL);
  gtk_text_buffer_get_end_iter (gtk_text_view_get_buffer (self->view), &end);
  self->end = gtk_text_buffer_create_mark (gtk_text_view_get_buffer (self->view), NULL, &end, FALSE);
}
