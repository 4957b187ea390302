#include "ui/app/tl-program-dialog.h"

#include <glib/gi18n.h>

#include "document/tl-program-recorder.h"
#include "document/tl-settings.h"
#include "ui/widgets/tl-dialogs.h"
#include "ui/widgets/tl-widgets.h"

#define TL_TYPE_PROGRAM_DIALOG (tl_program_dialog_get_type ())
G_DECLARE_FINAL_TYPE (TlProgramDialog, tl_program_dialog, TL, PROGRAM_DIALOG, AdwWindow)

struct _TlProgramDialog
{
  AdwWindow parent_instance;

  GVariant *history;

  GtkEditable *command;
  GtkEditable *folder;
  GtkSwitch *files;
  GtkSwitch *memory;
  GtkSwitch *cpu;
  GtkLabel *problem;
  GtkWidget *history_group;
  GtkListBox *history_list;
};

G_DEFINE_FINAL_TYPE (TlProgramDialog, tl_program_dialog, ADW_TYPE_WINDOW)

static void
fill (TlProgramDialog *self, TlProgram program)
{
  gtk_editable_set_text (self->command, program.command);
  gtk_editable_set_text (self->folder, program.folder);
  gtk_switch_set_active (self->files, program.records_files);
  gtk_switch_set_active (self->memory, program.records_memory);
  gtk_switch_set_active (self->cpu, program.records_cpu);
  gtk_widget_grab_focus (GTK_WIDGET (self->command));
  gtk_editable_select_region (self->command, 0, -1);
}

static void
on_history_activated (TlProgramDialog *self, GtkListBoxRow *row)
{
  fill (self, tl_program_from_history (self->history, gtk_list_box_row_get_index (row)));
}

static void
on_folder_chosen (gpointer self, GFile *folder)
{
  g_autofree char *name = g_file_get_parse_name (folder);

  gtk_editable_set_text (TL_PROGRAM_DIALOG (self)->folder, name);
}

static void
on_choose_folder (TlProgramDialog *self)
{
  tl_choose_file (self, _ ("Choose the Folder to Run In"), GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER, NULL,
                  on_folder_chosen);
}

static void
on_record (TlProgramDialog *self)
{
  const char *typed = gtk_editable_get_text (self->folder);
  g_autoptr (GFile) folder = g_file_parse_name (*typed != '\0' ? typed : "~");
  TlProgram program = { .command = gtk_editable_get_text (self->command),
                        .folder = g_file_is_native (folder) ? g_file_peek_path (folder) : typed,
                        .records_files = gtk_switch_get_active (self->files),
                        .records_memory = gtk_switch_get_active (self->memory),
                        .records_cpu = gtk_switch_get_active (self->cpu) };
  g_autoptr (GError) error = NULL;
  g_autoptr (TlRecorder) recorder = tl_program_recorder_new (&program, &error);

  if (recorder == NULL)
    {
      gtk_label_set_text (self->problem, error->message);
      gtk_widget_set_visible (GTK_WIDGET (self->problem), TRUE);
      return;
    }
  program.folder = typed;
  tl_program_remember (&program);
  tl_window_record (TL_WINDOW (gtk_window_get_transient_for (GTK_WINDOW (self))), recorder);
  gtk_window_destroy (GTK_WINDOW (self));
}

static void
tl_program_dialog_finalize (GObject *object)
{
  g_variant_unref (TL_PROGRAM_DIALOG (object)->history);
  G_OBJECT_CLASS (tl_program_dialog_parent_class)->finalize (object);
}

static void
tl_program_dialog_class_init (TlProgramDialogClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (class);

  G_OBJECT_CLASS (class)->finalize = tl_program_dialog_finalize;
  gtk_widget_class_set_template_from_resource (widget_class,
                                               "/io/github/tracelathe/Tracelathe/tl-program-dialog.ui");
  gtk_widget_class_bind_template_child (widget_class, TlProgramDialog, command);
  gtk_widget_class_bind_template_child (widget_class, TlProgramDialog, folder);
  gtk_widget_class_bind_template_child (widget_class, TlProgramDialog, files);
  gtk_widget_class_bind_template_child (widget_class, TlProgramDialog, memory);
  gtk_widget_class_bind_template_child (widget_class, TlProgramDialog, cpu);
  gtk_widget_class_bind_template_child (widget_class, TlProgramDialog, problem);
  gtk_widget_class_bind_template_child (widget_class, TlProgramDialog, history_group);
  gtk_widget_class_bind_template_child (widget_class, TlProgramDialog, history_list);
  gtk_widget_class_bind_template_callback (widget_class, on_choose_folder);
  gtk_widget_class_bind_template_callback (widget_class, on_history_activated);
  gtk_widget_class_bind_template_callback (widget_class, on_record);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_Escape, 0, "window.close", NULL);
}

static void
tl_program_dialog_init (TlProgramDialog *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  self->history = g_settings_get_value (tl_settings_get (), TL_KEY_RECORDED_PROGRAMS);
  for (gsize i = 0; i < g_variant_n_children (self->history); i++)
    {
      TlProgram program = tl_program_from_history (self->history, i);
      GtkWidget *row = g_object_new (ADW_TYPE_ACTION_ROW, "activatable", TRUE, "title-lines", 1,
                                     "subtitle-lines", 1, NULL);

      tl_row_set_text (row, program.command, program.folder);
      gtk_list_box_append (self->history_list, row);
    }
  gtk_widget_set_visible (self->history_group, g_variant_n_children (self->history) > 0);
}

void
tl_program_dialog_show (TlWindow *parent)
{
  TlProgramDialog *self = g_object_new (TL_TYPE_PROGRAM_DIALOG, "transient-for", parent, NULL);
  g_autofree char *current = g_get_current_dir ();
  g_autofree char *folder = g_filename_display_name (current);

  gtk_window_present (GTK_WINDOW (self));
  fill (self, g_variant_n_children (self->history) > 0
                  ? tl_program_from_history (self->history, 0)
                  : (TlProgram){ .command = "", .folder = folder, .records_files = TRUE });
}
