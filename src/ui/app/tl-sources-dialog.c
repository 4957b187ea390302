#include "ui/app/tl-sources-dialog.h"

#include <glib/gi18n.h>

#include "base/text/tl-units.h"
#include "ui/widgets/tl-widgets.h"

typedef struct
{
  GtkWidget *row; /* hidden once the user removes the recording */
  GtkEditable *offset;
} Addition;

typedef struct
{
  TlWindow *parent;
  GtkWindow *dialog;
  GtkLabel *problem;
  Addition additions[]; /* one for each added input of the document */
} Dialog;

static char *
describe_alignment (const TlSource *source)
{
  switch (source->alignment)
    {
    case TL_ALIGNED_AS_MAIN:
      return g_strdup_printf (_ ("%s · offsets count from its start"), source->format);
    case TL_ALIGNED_BY_CLOCK:
      return g_strdup_printf (_ ("%s · aligned by the %s clock"), source->format,
                              tl_clock_get_name (source->shared_clock));
    case TL_ALIGNED_BY_USER:
      return g_strdup_printf (_ ("%s · aligned by your offset"), source->format);
    default:
      return g_strdup_printf (_ ("%s · not aligned"), source->format);
    }
}

/* Exact, and in the syntax that tl_parse_duration() reads in every locale. */
static char *
spell_offset (gint64 ns)
{
  g_autofree char *text = g_strdup_printf ("%s%" G_GINT64_FORMAT ".%06d", ns < 0 ? "-" : "",
                                           ABS (ns) / 1000000, (int) (ABS (ns) % 1000000));
  int length = (int) strlen (text);

  while (text[length - 1] == '0')
    length--;
  return g_strdup_printf ("%.*sms", length - (text[length - 1] == '.'), text);
}

static void
on_remove (GtkWidget *row)
{
  gtk_widget_set_visible (row, FALSE);
}

static Addition
add_controls (AdwActionRow *row, const TlSource *source, gint64 offset)
{
  g_autofree char *spelled = spell_offset (offset);
  g_autofree char *name = g_strdup_printf (_ ("Offset of %s"), source->name);
  GtkWidget *entry =
      g_object_new (GTK_TYPE_ENTRY, "text", source->alignment == TL_ALIGNED_BY_USER ? spelled : "",
                    "placeholder-text", source->alignment == TL_ALIGNED_BY_CLOCK ? spelled : _ ("Offset"),
                    "width-chars", 14, "valign", GTK_ALIGN_CENTER, "activates-default", TRUE, NULL);
  GtkWidget *remove = tl_remove_button_new (NULL, NULL);

  tl_widget_set_accessible_name (entry, name);
  g_signal_connect_swapped (remove, "clicked", G_CALLBACK (on_remove), row);
  adw_action_row_add_suffix (row, entry);
  adw_action_row_add_suffix (row, remove);
  return (Addition){ GTK_WIDGET (row), GTK_EDITABLE (entry) };
}

static void
on_apply (Dialog *self)
{
  const GArray *before = tl_document_get_added_inputs (tl_window_get_document (self->parent));
  g_autoptr (GArray) inputs = tl_added_inputs_new ();

  for (guint i = 0; i < before->len; i++)
    {
      g_autofree char *text = g_strstrip (g_strdup (gtk_editable_get_text (self->additions[i].offset)));
      TlAddedInput input = { g_array_index (before, TlAddedInput, i).file, .has_offset = *text != '\0' };
      g_autoptr (GError) error = NULL;

      if (!gtk_widget_get_visible (self->additions[i].row))
        continue;
      if (input.has_offset && !tl_parse_duration (text, &input.offset, &error))
        {
          gtk_label_set_text (self->problem, error->message);
          gtk_widget_set_visible (GTK_WIDGET (self->problem), TRUE);
          gtk_widget_grab_focus (GTK_WIDGET (self->additions[i].offset));
          return;
        }
      tl_added_inputs_append (inputs, &input);
    }
  tl_window_set_added_inputs (self->parent, inputs);
  gtk_window_destroy (self->dialog);
}

void
tl_sources_dialog_show (TlWindow *parent)
{
  g_autoptr (GtkBuilder) builder =
      gtk_builder_new_from_resource ("/io/github/tracelathe/Tracelathe/tl-sources-dialog.ui");
  const TlSnapshot *snapshot = tl_document_get_snapshot (tl_window_get_document (parent));
  Dialog *self = g_malloc0 (sizeof (Dialog) + snapshot->sources.len * sizeof (Addition));

  g_assert (snapshot->sources.len == tl_document_get_added_inputs (tl_window_get_document (parent))->len + 1);
  self->parent = parent;
  self->dialog = GTK_WINDOW (gtk_builder_get_object (builder, "dialog"));
  self->problem = GTK_LABEL (gtk_builder_get_object (builder, "problem"));
  g_object_set_data_full (G_OBJECT (self->dialog), "dialog", self, g_free);

  for (guint32 i = 0; i < snapshot->sources.len; i++)
    {
      const TlSource *source = tl_snapshot_get_source (snapshot, i);
      g_autofree char *alignment = describe_alignment (source);
      AdwActionRow *row = ADW_ACTION_ROW (adw_action_row_new ());

      tl_row_set_text (row, source->name, alignment);
      if (i > 0)
        self->additions[i - 1] =
            add_controls (row, source, source->origin - tl_snapshot_get_source (snapshot, 0)->origin);
      gtk_list_box_append (GTK_LIST_BOX (gtk_builder_get_object (builder, "list")), GTK_WIDGET (row));
    }

  g_signal_connect_swapped (gtk_builder_get_object (builder, "apply"), "clicked", G_CALLBACK (on_apply),
                            self);
  gtk_window_set_transient_for (self->dialog, GTK_WINDOW (parent));
  gtk_window_set_focus (self->dialog, GTK_WIDGET (self->additions[snapshot->sources.len - 2].offset));
  gtk_window_present (self->dialog);
}
