#include "ui/app/tl-window.h"

#include <glib/gi18n.h>

#include "base/text/tl-text.h"
#include "base/text/tl-units.h"
#include "document/tl-settings.h"
#include "reports/modules/tl-module-counts.h"
#include "reports/tl-reports.h"

#include "ui/app/tl-listen-dialog.h"
#include "ui/app/tl-opening.h"
#include "ui/app/tl-output-pane.h"
#include "ui/app/tl-program-dialog.h"
#include "ui/app/tl-recent.h"
#include "ui/app/tl-save-dialog.h"
#include "ui/app/tl-sources-dialog.h"
#include "ui/app/tl-trace-view.h"
#include "ui/app/tl-trend-window.h"
#include "ui/app/tl-welcome.h"
#include "ui/preferences/tl-preferences.h"
#include "ui/widgets/tl-dialogs.h"
#include "ui/widgets/tl-widgets.h"

#define LONGEST_SUBTITLE 100

struct _TlWindow
{
  AdwApplicationWindow parent_instance;

  TlDocument *document;
  TlSelection *selection; /* NULL until there is something to show */
  TlDocument
      *next_document; /* with other added inputs; it replaces `document` once it has something to show */
  GFile *next_base;   /* to compare with once there is something to show */
  GCancellable *loading;
  gboolean was_stopped;
  GCancellable *recording; /* while a recorder runs */

  AdwWindowTitle *window_title;
  GMenu *recent_menu;
  GtkStack *stack;
  AdwBin *welcome_slot;
  AdwStatusPage *error_page;
  AdwStatusPage *waiting_page;
  GtkLabel *command_label;
  TlOutputPane *output;
  GtkProgressBar *progress;
  GtkWidget *stop_button;
  GtkButton *symbols_button;
  GtkLabel *warning;
  GtkWidget *navigation;
  GtkWidget *view_buttons;
  TlTraceView *view;
};

G_DEFINE_FINAL_TYPE (TlWindow, tl_window, ADW_TYPE_APPLICATION_WINDOW)

TlDocument *
tl_window_get_document (TlWindow *self)
{
  return self->document;
}

static void
update_subtitle (TlWindow *self)
{
  const TlSnapshot *snapshot = tl_document_get_snapshot (self->document);
  const TlSource *source = tl_snapshot_get_source (snapshot, 0);
  const char *const parts[] = { source->application, source->platform };
  TlRange range = tl_selection_get_range (self->selection);
  g_autofree char *duration = tl_format_duration (snapshot->last - snapshot->first);
  g_autofree char *selected = tl_range_is_all (range) ? NULL : tl_format_duration (range.to - range.from);
  g_autoptr (GString) subtitle = g_string_new (NULL);

  if (snapshot->sources.len > 1)
    g_string_append_printf (subtitle, ngettext ("%u recording · ", "%u recordings · ", snapshot->sources.len),
                            snapshot->sources.len);

  for (gsize i = 0; i < G_N_ELEMENTS (parts); i++)
    {
      g_autofree char *part = tl_text_dup_excerpt (parts[i], LONGEST_SUBTITLE);

      if (*part != '\0')
        g_string_append_printf (subtitle, "%s · ", part);
    }
  if (selected != NULL)
    g_string_append_printf (subtitle, _ ("%s of %s selected"), selected, duration);
  else if (snapshot->has_times)
    g_string_append (subtitle, duration);
  adw_window_title_set_subtitle (self->window_title, subtitle->str);
}

static void
update_warning (TlWindow *self)
{
  const TlSnapshot *snapshot = tl_document_get_snapshot (self->document);
  const TlDiagnostic *damage = tl_snapshot_find_diagnostic (snapshot, TL_SEVERITY_DAMAGE);
  const TlDiagnostic *advice = tl_snapshot_find_diagnostic (snapshot, TL_SEVERITY_ADVICE);
  g_autofree char *text =
      self->was_stopped ? g_strdup (_ ("Loading was stopped, so this is only the start of the trace."))
      : damage != NULL
          ? g_strdup_printf (_ ("%s. All that could be read is shown."), _ (damage->anomaly->message))
      : advice != NULL ? g_strdup_printf (_ ("%s."), _ (advice->anomaly->message))
                       : NULL;

  if (!self->was_stopped && text != NULL && snapshot->sources.len > 1)
    {
      g_autofree char *unnamed = text;

      text = g_strdup_printf (
          _ ("%s: %s"), tl_snapshot_get_source (snapshot, (damage != NULL ? damage : advice)->source)->name,
          unnamed);
    }
  gtk_label_set_text (self->warning, text != NULL ? text : "");
  gtk_widget_set_visible (GTK_WIDGET (self->warning), text != NULL);
}

static void
on_symbols_changed (TlWindow *self)
{
  g_autoptr (GArray) module_counts = tl_count_modules (tl_document_get_snapshot (self->document));
  g_autofree char *label = NULL;
  guint n_used = 0;

  for (guint i = 0; i < module_counts->len; i++)
    {
      const TlModuleCount *module_count = &g_array_index (module_counts, TlModuleCount, i);

      n_used += module_count->resolved + module_count->unresolved > 0;
    }
  /* Translators: how many modules have symbols, of those that need them. */
  label = g_strdup_printf (_ ("Symbols %u/%u"),
                           tl_count_served_modules (tl_document_get_snapshot (self->document), NULL), n_used);
  gtk_button_set_label (self->symbols_button, label);
  gtk_widget_set_visible (GTK_WIDGET (self->symbols_button), n_used > 0);
}

static const char *
get_program (const TlSnapshot *snapshot)
{
  const char *application = tl_snapshot_get_source (snapshot, 0)->application;

  return application != NULL || snapshot->processes.len < 2 ? application
                                                            : tl_snapshot_get_process (snapshot, 1)->name;
}

static void
show_trace (TlWindow *self)
{
  self->selection = tl_selection_new (self->document);
  self->view = TL_TRACE_VIEW (tl_trace_view_new (self->selection, GTK_WINDOW (self)));
  gtk_stack_add_child (self->stack, GTK_WIDGET (self->view));
  gtk_stack_set_visible_child (self->stack, GTK_WIDGET (self->view));
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "win.compare", TRUE);
  gtk_widget_set_visible (self->navigation, TRUE);
  gtk_widget_set_visible (self->view_buttons, TRUE);
  tl_trace_view_focus_timeline (self->view);

  g_signal_connect_object (self->selection, "range-changed", G_CALLBACK (update_subtitle), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (self->document, "symbols-changed", G_CALLBACK (on_symbols_changed), self,
                           G_CONNECT_SWAPPED);
  tl_recent_add (tl_document_get_file (self->document),
                 get_program (tl_document_get_snapshot (self->document)));
  tl_document_start_symbols (self->document, TRUE);
  tl_document_prepare_for (self->document, tl_report_find ("timers", NULL));
  if (self->next_base != NULL)
    tl_trace_view_compare (self->view, self->next_base);
  g_clear_object (&self->next_base);
}

static void
update_actions (TlWindow *self)
{
  gboolean is_loaded =
      self->selection != NULL && self->next_document == NULL && !tl_document_is_loading (self->document);

  gtk_widget_action_set_enabled (GTK_WIDGET (self), "win.add-trace", is_loaded && self->recording == NULL);
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "win.save-as", is_loaded);
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "win.align",
                                 is_loaded && tl_document_get_added_inputs (self->document)->len > 0);
}

static void
update_progress (TlWindow *self, TlDocument *document)
{
  gtk_button_set_label (GTK_BUTTON (self->stop_button), self->recording != NULL ? _ ("S_top Recording")
                                                        : tl_document_is_live (document)
                                                            ? _ ("S_top Following")
                                                            : _ ("S_top Loading"));
  gtk_widget_set_visible (GTK_WIDGET (self->progress),
                          tl_document_is_loading (document) && !tl_document_is_live (document));
  gtk_widget_set_visible (self->stop_button, tl_document_is_loading (document));
  if (tl_document_get_progress (document) < 0)
    gtk_progress_bar_pulse (self->progress);
  else
    gtk_progress_bar_set_fraction (self->progress, tl_document_get_progress (document));
}

static void
on_changed (TlWindow *self)
{
  update_progress (self, self->document);
  if (tl_document_get_snapshot (self->document) == NULL)
    return;
  if (self->selection == NULL)
    show_trace (self);
  update_subtitle (self);
  update_warning (self);
  update_actions (self);
}

static void
drop_document (TlWindow *self, TlDocument **document)
{
  if (*document != NULL)
    {
      g_signal_handlers_disconnect_by_data (*document, self);
      tl_document_close (*document);
    }
  g_clear_object (document);
}

static void
close_document (TlWindow *self)
{
  drop_document (self, &self->next_document);
  drop_document (self, &self->document);
  g_clear_object (&self->loading);
  g_clear_object (&self->next_base);
}

static void
offer_to_align (TlWindow *self)
{
  const TlSnapshot *snapshot = tl_document_get_snapshot (self->document);

  if (tl_snapshot_get_source (snapshot, snapshot->sources.len - 1)->alignment == TL_NOT_ALIGNED)
    tl_widget_notify (self->stack, _ ("The recordings are not aligned"), _ ("_Align…"), "win.align");
}

void
tl_window_show_welcome (TlWindow *self, GtkWidget *welcome)
{
  adw_bin_set_child (self->welcome_slot, welcome);
  gtk_stack_set_visible_child_name (self->stack, "welcome");
  gtk_window_present (GTK_WINDOW (self));
}

static void
on_loaded (GObject *document, GAsyncResult *result, gpointer data)
{
  g_autoptr (TlWindow) self = data;
  g_autoptr (GError) error = NULL;
  g_autofree char *markup = NULL;

  if (tl_document_load_finish (TL_DOCUMENT (document), result, &error) || self->document == NULL)
    {
      if (self->document != NULL)
        offer_to_align (self);
      return;
    }
  if (TL_DOCUMENT (document) == self->next_document)
    {
      drop_document (self, &self->next_document);
      self->was_stopped = FALSE;
      on_changed (self);
      if (!g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
        tl_widget_notify (self->stack, error->message, NULL, NULL);
      return;
    }
  if (self->selection != NULL && g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    return;
  if (self->selection != NULL)
    {
      gtk_label_set_text (self->warning, error->message);
      gtk_widget_set_visible (GTK_WIDGET (self->warning), TRUE);
      return;
    }

  markup = g_markup_escape_text (error->message, -1);
  adw_status_page_set_description (self->error_page, markup);
  gtk_stack_set_visible_child_name (self->stack, "error");
  if (self->was_stopped)
    tl_window_show_welcome (self, tl_welcome_new ());
  gtk_window_set_title (GTK_WINDOW (self), _ ("Tracelathe"));
  close_document (self);
}

void
tl_window_open (TlWindow *self, GFile *file)
{
  g_autofree char *title = NULL;

  g_return_if_fail (self->document == NULL);

  self->document = tl_document_new (file);
  self->loading = g_cancellable_new ();
  self->was_stopped = FALSE;
  if (self->recording == NULL)
    tl_output_pane_follow (self->output, NULL);
  tl_document_set_follow (self->document,
                          self->recording != NULL ? TL_FOLLOW_UNTIL_TOLD : TL_FOLLOW_IF_GROWING);
  g_signal_connect_object (self->document, "changed", G_CALLBACK (on_changed), self, G_CONNECT_SWAPPED);
  tl_document_load_async (self->document, self->loading, on_loaded, g_object_ref (self));

  title = tl_document_dup_name (self->document);
  gtk_window_set_title (GTK_WINDOW (self), title);
  gtk_stack_set_visible_child_name (self->stack, "loading");
  on_changed (self);
  gtk_window_present (GTK_WINDOW (self));
}

static void
on_next_document_changed (TlWindow *self)
{
  if (tl_document_get_snapshot (self->next_document) == NULL)
    return;

  gtk_stack_remove (self->stack, GTK_WIDGET (g_steal_pointer (&self->view)));
  g_signal_handlers_disconnect_by_data (self->selection, self);
  g_clear_object (&self->selection);
  drop_document (self, &self->document);
  self->document = g_steal_pointer (&self->next_document);
  g_signal_handlers_disconnect_by_data (self->document, self);
  g_signal_connect_object (self->document, "changed", G_CALLBACK (on_changed), self, G_CONNECT_SWAPPED);
  on_changed (self);
}

void
tl_window_set_added_inputs (TlWindow *self, const GArray *inputs)
{
  g_return_if_fail (self->selection != NULL && self->next_document == NULL);

  self->next_document = tl_document_new_like (self->document);
  for (guint i = 0; i < inputs->len; i++)
    tl_document_add_input (self->next_document, &g_array_index (inputs, TlAddedInput, i));
  g_clear_object (&self->loading);
  self->loading = g_cancellable_new ();
  self->was_stopped = FALSE;
  g_signal_connect_object (self->next_document, "changed", G_CALLBACK (on_next_document_changed), self,
                           G_CONNECT_SWAPPED);
  tl_document_load_async (self->next_document, self->loading, on_loaded, g_object_ref (self));
  update_progress (self, self->next_document);
  update_actions (self);
}

static void
on_addition_chosen (gpointer data, GFile *file)
{
  TlWindow *self = data;
  const GArray *before = tl_document_get_added_inputs (self->document);
  g_autoptr (GArray) inputs = tl_added_inputs_new ();

  for (guint i = 0; i < before->len; i++)
    tl_added_inputs_append (inputs, &g_array_index (before, TlAddedInput, i));
  tl_added_inputs_append (inputs, &(TlAddedInput){ file });
  tl_window_set_added_inputs (self, inputs);
}

static void
on_add_trace (GtkWidget *widget, const char *name, GVariant *parameter)
{
  tl_choose_file (widget, _ ("Add a Recording of the Same Run"), GTK_FILE_CHOOSER_ACTION_OPEN, NULL,
                  on_addition_chosen);
}

static void
on_save_as (GtkWidget *widget, const char *name, GVariant *parameter)
{
  tl_save_dialog_show (GTK_WIDGET (TL_WINDOW (widget)->view), TL_WINDOW (widget)->selection);
}

static void
on_runs_chosen (gpointer self, GFile *folder)
{
  tl_trend_window_show (gtk_window_get_application (self), folder);
}

/* The parameter is the URI of a folder, or empty to ask for one. */
static void
on_trend (GtkWidget *widget, const char *name, GVariant *parameter)
{
  const char *uri = g_variant_get_string (parameter, NULL);
  g_autoptr (GFile) folder = *uri != '\0' ? g_file_new_for_uri (uri) : NULL;

  if (folder != NULL)
    on_runs_chosen (widget, folder);
  else
    tl_choose_file (widget, _ ("Choose a Folder of Runs"), GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER, NULL,
                    on_runs_chosen);
}

static void
on_align (GtkWidget *widget, const char *name, GVariant *parameter)
{
  tl_sources_dialog_show (TL_WINDOW (widget));
}

gboolean
tl_window_is_empty (TlWindow *self)
{
  return self->document == NULL && self->recording == NULL;
}

void
tl_window_compare (TlWindow *self, GFile *base)
{
  if (self->view != NULL)
    tl_trace_view_compare (self->view, base);
  else
    g_set_object (&self->next_base, base);
}

GFile *
tl_window_get_base_file (TlWindow *self)
{
  return self->view != NULL ? tl_trace_view_get_base_file (self->view) : NULL;
}

static void
on_recording_started (TlWindow *self, TlRecorder *recorder)
{
  if (self->document == NULL && gtk_widget_get_realized (GTK_WIDGET (self)))
    tl_window_open (self, tl_recorder_get_file (recorder));
}

static void
on_recorded (GObject *recorder, GAsyncResult *result, gpointer data)
{
  g_autoptr (TlWindow) self = data;
  g_autoptr (GError) error = NULL;

  tl_recorder_run_finish (TL_RECORDER (recorder), result, &error);
  g_clear_object (&self->recording);
  if (!gtk_widget_get_realized (GTK_WIDGET (self)))
    return;
  tl_output_pane_finish (self->output);
  if (self->document != NULL)
    {
      tl_document_set_follow (self->document, TL_FOLLOW_NEVER);
      update_actions (self);
    }
  else
    tl_window_show_welcome (self, tl_welcome_new ());
  if (error != NULL)
    tl_widget_notify (self->stack, error->message, NULL, NULL);
}

void
tl_window_record (TlWindow *self, TlRecorder *recorder)
{
  g_autofree char *command = NULL;
  g_autofree char *instructions = tl_recorder_dup_instructions (recorder, &command);
  g_autofree char *markup = g_markup_escape_text (instructions != NULL ? instructions : "", -1);
  TlProgramRecorder *program = TL_IS_PROGRAM_RECORDER (recorder) ? TL_PROGRAM_RECORDER (recorder) : NULL;

  if (!tl_window_is_empty (self))
    self = tl_window_new (gtk_window_get_application (GTK_WINDOW (self)));
  self->recording = g_cancellable_new ();
  tl_output_pane_follow (self->output,
                         program != NULL && tl_program_recorder_has_output (program) ? program : NULL);
  g_signal_connect_object (recorder, "started", G_CALLBACK (on_recording_started), self, G_CONNECT_SWAPPED);
  tl_recorder_run_async (recorder, self->recording, on_recorded, g_object_ref (self));
  adw_status_page_set_description (self->waiting_page, markup);
  gtk_label_set_text (self->command_label, command != NULL ? command : "");
  gtk_stack_set_visible_child_name (self->stack, instructions != NULL ? "waiting" : "loading");
  gtk_window_present (GTK_WINDOW (self));
}

static void
on_listen (GtkWidget *widget, const char *name, GVariant *parameter)
{
  tl_listen_dialog_show (TL_WINDOW (widget));
}

static void
on_record_program (GtkWidget *widget, const char *name, GVariant *parameter)
{
  tl_program_dialog_show (TL_WINDOW (widget));
}

static void
on_copy_command (GtkWidget *widget, const char *name, GVariant *parameter)
{
  tl_widget_copy_text (TL_WINDOW (widget)->stack, gtk_label_get_text (TL_WINDOW (widget)->command_label));
}

static void
on_base_chosen (gpointer self, GFile *file)
{
  tl_window_compare (self, file);
}

static void
on_compare (GtkWidget *widget, const char *name, GVariant *parameter)
{
  tl_choose_file (widget, _ ("Choose the Base to Compare With"), GTK_FILE_CHOOSER_ACTION_OPEN, NULL,
                  on_base_chosen);
}

static void
on_open (GtkWidget *widget, const char *name, GVariant *parameter)
{
  tl_ask_for_trace (GTK_WINDOW (widget), g_str_equal (name, "win.open-folder"));
}

static void
on_preferences (GtkWidget *widget, const char *name, GVariant *parameter)
{
  tl_preferences_show (GTK_WINDOW (widget), TL_WINDOW (widget)->document);
}

static void
on_stop (GtkWidget *widget, const char *name, GVariant *parameter)
{
  TlWindow *self = TL_WINDOW (widget);

  if (self->recording != NULL)
    g_cancellable_cancel (self->recording);
  else if (self->document != NULL && tl_document_is_live (self->document))
    tl_document_set_follow (self->document, TL_FOLLOW_NEVER);
  else
    {
      self->was_stopped = self->document != NULL && tl_document_is_loading (self->document);
      g_cancellable_cancel (self->loading);
    }
}

static const struct
{
  const char *name;
  void (*run) (TlTraceView *view);
} view_actions[] = {
  { "win.find", tl_trace_view_find },
  { "win.query", tl_trace_view_start_query },
  { "win.focus-timeline", tl_trace_view_focus_timeline },
  { "win.show-timeline", tl_trace_view_show_timeline },
  { "win.toggle-details", tl_trace_view_toggle_details },
  { "win.only-timeline", tl_trace_view_toggle_only_timeline },
  { "win.only-panels", tl_trace_view_toggle_only_panels },
  { "win.compare-range", tl_trace_view_compare_range },
};

static void
on_view_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  for (gsize i = 0; i < G_N_ELEMENTS (view_actions); i++)
    if (TL_WINDOW (widget)->view != NULL && g_str_equal (name, view_actions[i].name))
      view_actions[i].run (TL_WINDOW (widget)->view);
}

static void
on_show_report (GtkWidget *widget, const char *name, GVariant *parameter)
{
  if (TL_WINDOW (widget)->view != NULL)
    tl_trace_view_show_report (TL_WINDOW (widget)->view, g_variant_get_string (parameter, NULL));
}

static void
on_shortcuts (GtkWidget *widget, const char *name, GVariant *parameter)
{
  tl_show_shortcuts (GTK_WINDOW (widget));
}

/* Work in progress holds the window, so it is cancelled when the window goes from the screen. */
static void
on_unrealized (TlWindow *self)
{
  int width, height;

  gtk_window_get_default_size (GTK_WINDOW (self), &width, &height);
  g_settings_set (tl_settings_get (), TL_KEY_WINDOW_SIZE, "(ii)", width, height);
  g_settings_set_boolean (tl_settings_get (), TL_KEY_WINDOW_MAXIMIZED,
                          gtk_window_is_maximized (GTK_WINDOW (self)));
  g_cancellable_cancel (self->recording);
  close_document (self);
}

static void
tl_window_finalize (GObject *object)
{
  close_document (TL_WINDOW (object));
  g_clear_object (&TL_WINDOW (object)->selection);
  G_OBJECT_CLASS (tl_window_parent_class)->finalize (object);
}

static void
tl_window_class_init (TlWindowClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (class);

  G_OBJECT_CLASS (class)->finalize = tl_window_finalize;
  g_type_ensure (TL_TYPE_OUTPUT_PANE);
  gtk_widget_class_set_template_from_resource (widget_class, "/io/github/tracelathe/Tracelathe/tl-window.ui");
  gtk_widget_class_bind_template_child (widget_class, TlWindow, window_title);
  gtk_widget_class_bind_template_child (widget_class, TlWindow, recent_menu);
  gtk_widget_class_bind_template_child (widget_class, TlWindow, stack);
  gtk_widget_class_bind_template_child (widget_class, TlWindow, welcome_slot);
  gtk_widget_class_bind_template_child (widget_class, TlWindow, error_page);
  gtk_widget_class_bind_template_child (widget_class, TlWindow, waiting_page);
  gtk_widget_class_bind_template_child (widget_class, TlWindow, command_label);
  gtk_widget_class_bind_template_child (widget_class, TlWindow, output);
  gtk_widget_class_bind_template_child (widget_class, TlWindow, progress);
  gtk_widget_class_bind_template_child (widget_class, TlWindow, stop_button);
  gtk_widget_class_bind_template_child (widget_class, TlWindow, symbols_button);
  gtk_widget_class_bind_template_child (widget_class, TlWindow, warning);
  gtk_widget_class_bind_template_child (widget_class, TlWindow, navigation);
  gtk_widget_class_bind_template_child (widget_class, TlWindow, view_buttons);
  gtk_widget_class_install_action (widget_class, "win.open", NULL, on_open);
  gtk_widget_class_install_action (widget_class, "win.open-folder", NULL, on_open);
  gtk_widget_class_install_action (widget_class, "win.record", NULL, on_listen);
  gtk_widget_class_install_action (widget_class, "win.record-program", NULL, on_record_program);
  gtk_widget_class_install_action (widget_class, "win.copy-command", NULL, on_copy_command);
  gtk_widget_class_install_action (widget_class, "win.add-trace", NULL, on_add_trace);
  gtk_widget_class_install_action (widget_class, "win.align", NULL, on_align);
  gtk_widget_class_install_action (widget_class, "win.save-as", NULL, on_save_as);
  gtk_widget_class_install_action (widget_class, "win.trend", "s", on_trend);
  gtk_widget_class_install_action (widget_class, "win.compare", NULL, on_compare);
  gtk_widget_class_install_action (widget_class, "win.preferences", NULL, on_preferences);
  gtk_widget_class_install_action (widget_class, "win.stop", NULL, on_stop);
  gtk_widget_class_install_action (widget_class, "win.show-report", "s", on_show_report);
  for (gsize i = 0; i < G_N_ELEMENTS (view_actions); i++)
    gtk_widget_class_install_action (widget_class, view_actions[i].name, NULL, on_view_action);
  gtk_widget_class_install_action (widget_class, "win.shortcuts", NULL, on_shortcuts);
}

static void
tl_window_init (TlWindow *self)
{
  int width, height;

  gtk_widget_init_template (GTK_WIDGET (self));
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "win.compare", FALSE);
  update_actions (self);
  g_settings_get (tl_settings_get (), TL_KEY_WINDOW_SIZE, "(ii)", &width, &height);
  gtk_window_set_default_size (GTK_WINDOW (self), MAX (width, 1), MAX (height, 1));
  if (g_settings_get_boolean (tl_settings_get (), TL_KEY_WINDOW_MAXIMIZED))
    gtk_window_maximize (GTK_WINDOW (self));

  tl_recent_fill_menu (self->recent_menu);
  tl_open_dropped_files (GTK_WINDOW (self));
  g_signal_connect (self, "unrealize", G_CALLBACK (on_unrealized), NULL);
}

TlWindow *
tl_window_new (GtkApplication *application)
{
  return g_object_new (TL_TYPE_WINDOW, "application", application, NULL);
}
