/* The disassembly of the selected function, with its samples, its jumps and its source lines. */

#include "base/text/tl-names.h"
#include "base/text/tl-text.h"
#include "inspect/tl-reference.h"
#include "model/tl-samples.h"
#include "ui/panels/tl-views.h"
#include "ui/state/tl-live-report.h"
#include "ui/widgets/tl-dialogs.h"
#include "ui/widgets/tl-widgets.h"

#include <glib/gi18n.h>

#define N_HEAT_LEVELS 4
#define LONGEST_NAME 160

/* A text view takes about 10 µs to add a line, and this is on the main thread. */
#define MOST_INSTRUCTIONS 3000

#define TL_TYPE_INSTRUCTIONS_VIEW (tl_instructions_view_get_type ())
G_DECLARE_FINAL_TYPE (TlInstructionsView, tl_instructions_view, TL, INSTRUCTIONS_VIEW, AdwBin)

struct _TlInstructionsView
{
  AdwBin parent_instance;
  TlLiveReport *live;
  GArray *lines;  /* a Line for each of the text's */
  guint32 module; /* of the function, or TL_NO_MODULE */
  GtkStack *states;
  GtkTextView *text;
  GtkLabel *problem;
  GtkLabel *remark;
};

G_DEFINE_FINAL_TYPE (TlInstructionsView, tl_instructions_view, ADW_TYPE_BIN)

typedef struct
{
  guint32 row;
  gboolean is_location; /* it says where the instructions from that row on come from */
} Line;

static TlCell
get_cell (TlInstructionsView *self, guint32 index, const char *column, TlRow *row)
{
  const TlTable *table = tl_live_report_get_table (self->live);

  return tl_table_get_cell (table, index, tl_schema_find_column (table->schema, column), row);
}

static char *
dup_name (const char *name)
{
  g_autofree char *brief = tl_name_shorten (name != NULL ? name : "");

  return tl_text_dup_excerpt (brief, LONGEST_NAME);
}

static void
append (TlInstructionsView *self, const char *text, const char *tag)
{
  GtkTextBuffer *buffer = gtk_text_view_get_buffer (self->text);
  GtkTextIter end;

  gtk_text_buffer_get_end_iter (buffer, &end);
  gtk_text_buffer_insert_with_tags_by_name (buffer, &end, text, -1, tag, NULL);
}

static void
append_line (TlInstructionsView *self, Line line, const char *text, const char *tag)
{
  g_autofree char *whole = g_strconcat (text, "\n", NULL);

  append (self, whole, tag);
  g_array_append_val (self->lines, line);
}

/* The lines that pass between two rows: those that leave the lower row upwards. */
static char *
dup_passing_jumps (const char *jumps)
{
  GString *passing = g_string_new (NULL);

  for (; *jumps != '\0'; jumps = g_utf8_next_char (jumps))
    g_string_append (passing, g_utf8_strchr ("│└├┴┼", -1, g_utf8_get_char (jumps)) != NULL ? "│" : " ");

  return g_string_free (passing, FALSE);
}

static char *
dup_location (const TlRow *row, const TlTable *table)
{
  const char *file = tl_row_get (row, table, "file").text, *inlined = tl_row_get (row, table, "inlined").text;
  g_autofree char *place = NULL;

  if (file == NULL || tl_row_get (row, table, "line").kind == TL_CELL_NULL)
    return NULL;

  place = g_strdup_printf ("%s:%u%s%s", tl_text_get_basename (file),
                           (guint) tl_row_get (row, table, "line").natural, inlined != NULL ? "  " : "",
                           inlined != NULL ? inlined : "");
  return tl_text_dup_excerpt (place, LONGEST_NAME);
}

static void
append_instruction (TlInstructionsView *self, guint32 index, const TlRow *row, guint64 most,
                    int address_width)
{
  const TlTable *table = tl_live_report_get_table (self->live);
  guint64 own = tl_row_get (row, table, "samples").natural,
          total = tl_row_get (row, table, "total_samples").natural;
  const char *text = tl_row_get (row, table, "text").text, *callee = tl_row_get (row, table, "callee").text;
  g_autofree char *heat =
      total > 0 ? g_strdup_printf ("heat-%u", (guint) (total * (N_HEAT_LEVELS - 1) / most)) : NULL;
  g_autofree char *name = dup_name (callee);
  g_autoptr (GString) line = g_string_new (NULL);

  if (own > 0)
    g_string_printf (line, "%5.1f%% %7" G_GUINT64_FORMAT " ", tl_row_get (row, table, "percent").real, own);
  else
    g_string_printf (line, "%15s", "");
  if (total > own)
    g_string_append_printf (line, "%7" G_GUINT64_FORMAT "  ", total - own);
  else
    g_string_append_printf (line, "%9s", "");

  g_string_append_printf (line, "%*" G_GINT64_MODIFIER "x %s ", address_width,
                          tl_row_get (row, table, "address").natural, tl_row_get (row, table, "jumps").text);
  g_string_append_len (line, text, (gssize) strcspn (text, "<"));
  if (callee != NULL)
    g_string_append_printf (line, "<%s>", name);

  append_line (self, (Line){ index }, line->str, heat);
}

static void
go_to_line (TlInstructionsView *self, guint line)
{
  GtkTextBuffer *buffer = gtk_text_view_get_buffer (self->text);
  GtkTextIter place;

  gtk_text_buffer_get_iter_at_line (buffer, &place, (int) line);
  gtk_text_buffer_place_cursor (buffer, &place);
  tl_text_view_reveal_cursor (self->text);
}

static guint32
find_hottest (TlInstructionsView *self, guint64 *most)
{
  g_auto (TlRow) row = { 0 };
  guint32 hottest = 0;

  *most = 1;
  for (guint32 i = 0; i < tl_live_report_get_n_rows (self->live); i++)
    if (get_cell (self, i, "total_samples", &row).natural >= *most)
      {
        *most = get_cell (self, i, "total_samples", &row).natural;
        hottest = i;
      }

  return hottest;
}

static void
list_instructions (TlInstructionsView *self, const TlTable *table)
{
  g_autofree char *last_location = NULL, *remark = tl_live_report_dup_remark (self->live);
  g_autoptr (GString) notes = g_string_new (remark);
  g_auto (TlRow) row = { 0 };
  guint64 most, next_address = 0;
  guint32 hottest = find_hottest (self, &most), n_rows = tl_table_get_n_rows (table);
  guint32 first = n_rows > MOST_INSTRUCTIONS ? hottest - MIN (hottest, MOST_INSTRUCTIONS / 2) : 0;
  int address_width = (int) (g_bit_storage (get_cell (self, n_rows - 1, "address", &row).natural) + 3) / 4;
  const char *function = NULL;
  guint hottest_line = 0;

  for (guint32 i = first; i < MIN (n_rows, first + MOST_INSTRUCTIONS); i++)
    {
      g_autofree char *location = NULL;

      tl_table_get_row (table, i, &row);
      if (i == first || tl_row_get (&row, table, "function").text != function
          || tl_row_get (&row, table, "address").natural - next_address > 16)
        {
          g_autofree char *name = dup_name (function = tl_row_get (&row, table, "function").text);

          append_line (self, (Line){ i, .is_location = TRUE }, name, "function");
        }
      next_address = tl_row_get (&row, table, "address").natural;

      location = dup_location (&row, table);
      if (location != NULL && g_strcmp0 (location, last_location) != 0)
        {
          g_autofree char *jumps = dup_passing_jumps (tl_row_get (&row, table, "jumps").text);
          g_autofree char *indent = g_strdup_printf ("%*s%s ", 25 + address_width, "", jumps);

          append (self, indent, NULL);
          append_line (self, (Line){ i, .is_location = TRUE }, location, "location");
        }
      g_free (last_location);
      last_location = g_steal_pointer (&location);

      hottest_line = i == hottest ? self->lines->len : hottest_line;
      append_instruction (self, i, &row, most, address_width);
    }

  if (n_rows > MOST_INSTRUCTIONS)
    g_string_append_printf (g_string_append (notes, notes->len > 0 ? " " : ""),
                            _ ("Only %u instructions around the hottest are shown."), MOST_INSTRUCTIONS);
  g_object_set (self->remark, "label", notes->str, "tooltip-text", notes->str, "visible", notes->len > 0,
                NULL);
  go_to_line (self, hottest_line);
}

static void
on_answered (TlInstructionsView *self, TlLiveReport *live)
{
  const GError *error = tl_live_report_get_error (live);
  g_autofree char *problem = error != NULL ? tl_sentence_from_error (error) : NULL;

  if (problem == NULL && tl_live_report_get_n_rows (live) == 0)
    problem = tl_live_report_dup_remark (live);

  g_array_set_size (self->lines, 0);
  gtk_text_buffer_set_text (gtk_text_view_get_buffer (self->text), "", 0);
  gtk_label_set_text (self->problem, problem != NULL ? problem : "");
  gtk_stack_set_visible_child_name (self->states, problem != NULL ? "problem" : "code");
  if (problem == NULL && tl_live_report_get_n_rows (live) > 0)
    list_instructions (self, tl_live_report_get_table (live));
}

static void
show_function (TlInstructionsView *self, const char *name)
{
  if (g_strcmp0 (name, tl_query_get (tl_live_report_get_query (self->live), TL_OPTION_FUNCTION)) == 0)
    return;

  tl_live_report_set_option (self->live, TL_OPTION_FUNCTION, name);
  tl_live_report_forget (self->live);
}

static void
on_subject_changed (TlInstructionsView *self, TlSelection *selection)
{
  const TlSnapshot *snapshot = tl_selection_get_snapshot (selection);
  TlSubject subject = tl_selection_get_subject (selection);
  g_auto (TlReference) reference = tl_reference_for_subject (subject, snapshot);

  if (tl_subject_is_sample (subject, snapshot))
    subject = (TlSubject){ TL_SUBJECT_ADDRESS,
                           tl_sample_get_address (
                               tl_snapshot_get_sample (snapshot, tl_subject_get_item (subject, snapshot)),
                               snapshot) };
  if (subject.kind != TL_SUBJECT_ADDRESS)
    return;

  self->module = tl_snapshot_get_address (snapshot, subject.id)->module;
  if (reference.kind == TL_REFERS_TO_FUNCTION)
    show_function (self, reference.name);
}

static void
follow_target (TlInstructionsView *self, guint64 target)
{
  g_auto (TlRow) row = { 0 };

  for (guint i = 0; i < self->lines->len; i++)
    if (!g_array_index (self->lines, Line, i).is_location
        && get_cell (self, g_array_index (self->lines, Line, i).row, "address", &row).natural == target)
      go_to_line (self, i);
}

/* A jump leads to its target, a call to its callee, and any other line to its source. */
static void
follow (TlInstructionsView *self)
{
  GtkTextBuffer *buffer = gtk_text_view_get_buffer (self->text);
  const TlTable *table = tl_live_report_get_table (self->live);
  g_auto (TlReference) source = { 0 };
  g_auto (TlRow) row = { 0 };
  GtkTextIter cursor;
  Line line;

  gtk_text_buffer_get_iter_at_mark (buffer, &cursor, gtk_text_buffer_get_insert (buffer));
  if ((guint) gtk_text_iter_get_line (&cursor) >= self->lines->len)
    return;

  line = g_array_index (self->lines, Line, gtk_text_iter_get_line (&cursor));
  tl_table_get_row (table, line.row, &row);
  source =
      tl_reference_for_line (tl_row_get (&row, table, "file").text, tl_row_get (&row, table, "line").natural);

  if (!line.is_location && tl_row_get (&row, table, "callee").kind != TL_CELL_NULL)
    show_function (self, tl_row_get (&row, table, "callee").text);
  else if (!line.is_location && tl_row_get (&row, table, "target").kind != TL_CELL_NULL)
    follow_target (self, tl_row_get (&row, table, "target").natural);
  else if (source.file != NULL)
    gtk_widget_activate_action_variant (GTK_WIDGET (self), "reference.source",
                                        tl_reference_to_variant (&source));
}

/* The first click has placed the cursor. The second must not select a word, which would move it again. */
static void
on_pressed (TlInstructionsView *self, int n_presses, double x, double y, GtkGesture *gesture)
{
  if (n_presses != 2)
    return;

  gtk_gesture_set_state (gesture, GTK_EVENT_SEQUENCE_CLAIMED);
  follow (self);
}

static void
on_located (gpointer data, GFile *file)
{
  TlInstructionsView *self = data;
  TlSelection *selection = tl_live_report_get_selection (self->live);
  const TlModule *module = self->module != TL_NO_MODULE
                               ? tl_snapshot_get_module (tl_selection_get_snapshot (selection), self->module)
                               : NULL;

  /* Without a module, the file is used for whichever has its name or its identity. */
  if (g_file_peek_path (file) != NULL)
    tl_document_add_path (tl_selection_get_document (selection),
                          &(TlSearchPath){ (char *) g_file_peek_path (file), TL_ORIGIN_THIS_TRACE, 0,
                                           module != NULL ? (char *) module->name : NULL });
}

static void
on_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  if (g_str_equal (name, "instructions.follow"))
    follow (TL_INSTRUCTIONS_VIEW (widget));
  else
    tl_choose_file (widget, _ ("Locate the Binary"), GTK_FILE_CHOOSER_ACTION_OPEN, NULL, on_located);
}

static void
tl_instructions_view_finalize (GObject *object)
{
  g_array_unref (TL_INSTRUCTIONS_VIEW (object)->lines);
  G_OBJECT_CLASS (tl_instructions_view_parent_class)->finalize (object);
}

static void
tl_instructions_view_class_init (TlInstructionsViewClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (class);

  G_OBJECT_CLASS (class)->finalize = tl_instructions_view_finalize;
  gtk_widget_class_set_template_from_resource (widget_class,
                                               "/io/github/tracelathe/Tracelathe/tl-instructions-view.ui");
  gtk_widget_class_bind_template_child (widget_class, TlInstructionsView, states);
  gtk_widget_class_bind_template_child (widget_class, TlInstructionsView, text);
  gtk_widget_class_bind_template_child (widget_class, TlInstructionsView, problem);
  gtk_widget_class_bind_template_child (widget_class, TlInstructionsView, remark);
  gtk_widget_class_bind_template_callback (widget_class, on_pressed);
  gtk_widget_class_install_action (widget_class, "instructions.follow", NULL, on_action);
  gtk_widget_class_install_action (widget_class, "instructions.locate", NULL, on_action);
}

/* These colours are translucent, so that they suit both styles. */
static void
tl_instructions_view_init (TlInstructionsView *self)
{
  GtkTextBuffer *buffer;

  self->lines = g_array_new (FALSE, FALSE, sizeof (Line));
  self->module = TL_NO_MODULE;
  gtk_widget_init_template (GTK_WIDGET (self));

  buffer = gtk_text_view_get_buffer (self->text);
  gtk_text_buffer_create_tag (buffer, "function", "weight", PANGO_WEIGHT_BOLD, "pixels-above-lines", 6, NULL);
  gtk_text_buffer_create_tag (buffer, "location", "foreground", "#3584e4", NULL);
  for (guint level = 0; level < N_HEAT_LEVELS; level++)
    {
      g_autofree char *name = g_strdup_printf ("heat-%u", level);

      gtk_text_buffer_create_tag (buffer, name, "paragraph-background-rgba",
                                  &(GdkRGBA){ 1.0F, 0.47F, 0.0F, 0.08F + 0.14F * (float) level }, NULL);
    }
}

GtkWidget *
tl_instructions_view_new (TlSelection *selection, const char *report, GtkBox *controls)
{
  TlInstructionsView *self = g_object_new (TL_TYPE_INSTRUCTIONS_VIEW, "name", report, NULL);

  self->live = tl_live_report_attach (self, selection, report, G_CALLBACK (on_answered));
  gtk_box_append (controls, tl_busy_spinner_new (self->live));
  g_signal_connect_object (selection, "subject-changed", G_CALLBACK (on_subject_changed), self,
                           G_CONNECT_SWAPPED);
  on_subject_changed (self, selection);
  return GTK_WIDGET (self);
}
