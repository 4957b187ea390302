#include "ui/app/tl-welcome.h"

#include <glib/gi18n.h>

#include "base/text/tl-units.h"
#include "config.h"
#include "document/tl-trace-list.h"
#include "ui/app/tl-recent.h"
#include "ui/widgets/tl-widgets.h"

#define MAX_FROM_STORE 8
#define MAX_FROM_FOLDER 100

struct _TlWelcome
{
  AdwBin parent_instance;

  AdwStatusPage *page;
  GtkListBox *recent_list;
  GtkWidget *recent_group;
  GtkListBox *folder_list;
  AdwPreferencesGroup *folder_group;
};

G_DEFINE_FINAL_TYPE (TlWelcome, tl_welcome, ADW_TYPE_BIN)

static GtkWidget *
add_row (GtkListBox *list, GFile *file, const char *title, const char *subtitle)
{
  g_autofree char *uri = g_file_get_uri (file);
  GtkWidget *row =
      g_object_new (ADW_TYPE_ACTION_ROW, "activatable", TRUE, "title-lines", 1, "subtitle-lines", 1,
                    "action-target", g_variant_new_string (uri), "action-name", "app.open-uri", NULL);

  tl_row_set_text (row, title, subtitle);
  gtk_list_box_append (list, row);
  return row;
}

static char *
dup_size_and_date (GFileInfo *info)
{
  g_autoptr (GDateTime) changed = g_date_time_new_from_unix_local (
      (gint64) g_file_info_get_attribute_uint64 (info, G_FILE_ATTRIBUTE_TIME_MODIFIED));
  g_autofree char *date = changed != NULL ? g_date_time_format (changed, "%x %R") : NULL;
  g_autofree char *size =
      g_file_info_get_attribute_uint32 (info, G_FILE_ATTRIBUTE_STANDARD_TYPE) == G_FILE_TYPE_DIRECTORY
          ? g_strdup (_ ("Folder"))
          : tl_format_bytes (g_file_info_get_size (info));

  return g_strjoin (" · ", size, date, NULL);
}

static void
on_checked (GObject *file, GAsyncResult *result, gpointer data)
{
  g_autoptr (GtkLabel) facts = data;
  g_autoptr (GFileInfo) info = g_file_query_info_finish (G_FILE (file), result, NULL);
  g_autofree char *text = info != NULL ? dup_size_and_date (info) : g_strdup (_ ("Missing"));

  gtk_label_set_text (facts, text);
}

static void
list_recent (TlWelcome *self)
{
  g_autoptr (GPtrArray) recent = tl_recent_list ();

  tl_list_box_trim (self->recent_list, 0);
  for (guint i = 0; i < recent->len; i++)
    {
      g_autoptr (GFile) file = g_file_new_for_uri (gtk_recent_info_get_uri (recent->pdata[i]));
      g_autoptr (GFile) folder = g_file_get_parent (file);
      g_autofree char *place = folder != NULL ? g_file_get_parse_name (folder) : NULL;
      const char *program = gtk_recent_info_get_description (recent->pdata[i]);
      g_autofree char *subtitle =
          program != NULL ? g_strjoin (" · ", program, place, NULL) : g_strdup (place);
      GtkWidget *mark = gtk_label_new (NULL);

      gtk_widget_add_css_class (mark, "dim-label");
      adw_action_row_add_suffix (
          ADW_ACTION_ROW (add_row (self->recent_list, file,
                                   gtk_recent_info_get_display_name (recent->pdata[i]), subtitle)),
          mark);
      g_file_query_info_async (file,
                               G_FILE_ATTRIBUTE_STANDARD_TYPE "," G_FILE_ATTRIBUTE_STANDARD_SIZE
                                                              "," G_FILE_ATTRIBUTE_TIME_MODIFIED,
                               0, G_PRIORITY_DEFAULT, NULL, on_checked, g_object_ref (mark));
    }
  gtk_widget_set_visible (self->recent_group, recent->len > 0);
}

static void
list_traces (TlWelcome *self, GPtrArray *traces, guint max_listed)
{
  g_autofree char *note = g_strdup_printf (_ ("The newest %u of %u"), max_listed, traces->len);

  for (guint i = 0; i < MIN (traces->len, max_listed); i++)
    {
      GFileInfo *info = traces->pdata[i];
      g_autofree char *subtitle = dup_size_and_date (info);

      add_row (self->folder_list, tl_trace_list_get_file (info), g_file_info_get_display_name (info),
               subtitle);
    }

  adw_preferences_group_set_description (self->folder_group, traces->len > max_listed ? note : NULL);
  gtk_widget_set_visible (GTK_WIDGET (self->folder_group), traces->len > 0);
}

static void
on_store_listed (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (TlWelcome) self = data;
  g_autoptr (GPtrArray) traces = tl_trace_list_finish (result, NULL);

  if (traces != NULL)
    list_traces (self, traces, MAX_FROM_STORE);
}

static void
tl_welcome_class_init (TlWelcomeClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (class);

  gtk_widget_class_set_template_from_resource (widget_class,
                                               "/io/github/tracelathe/Tracelathe/tl-welcome.ui");
  gtk_widget_class_bind_template_child (widget_class, TlWelcome, page);
  gtk_widget_class_bind_template_child (widget_class, TlWelcome, recent_list);
  gtk_widget_class_bind_template_child (widget_class, TlWelcome, recent_group);
  gtk_widget_class_bind_template_child (widget_class, TlWelcome, folder_list);
  gtk_widget_class_bind_template_child (widget_class, TlWelcome, folder_group);
}

static void
tl_welcome_init (TlWelcome *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

GtkWidget *
tl_welcome_new (void)
{
  TlWelcome *self = g_object_new (TL_TYPE_WELCOME, NULL);

  adw_status_page_set_icon_name (self->page, APP_ID);
  list_recent (self);
  g_signal_connect_object (gtk_recent_manager_get_default (), "changed", G_CALLBACK (list_recent), self,
                           G_CONNECT_SWAPPED);
  tl_trace_list_async (NULL, NULL, on_store_listed, g_object_ref (self));
  return GTK_WIDGET (self);
}

GtkWidget *
tl_welcome_new_for_folder (GFile *folder, GPtrArray *traces)
{
  TlWelcome *self = g_object_new (TL_TYPE_WELCOME, NULL);
  g_autofree char *place = g_file_get_parse_name (folder);
  g_autofree char *markup = g_markup_escape_text (place, -1);

  g_object_set (self->page, "icon-name", "folder-symbolic", "title",
                traces->len > 0 ? _ ("Choose a Trace") : _ ("No Traces in This Folder"), "description",
                markup, NULL);
  adw_preferences_group_set_title (self->folder_group, "");
  if (traces->len > 1)
    adw_preferences_group_set_header_suffix (
        self->folder_group,
        g_object_new (GTK_TYPE_BUTTON, "label", _ ("_Plot the Trend"), "use-underline", TRUE, "action-target",
                      g_variant_new_take_string (g_file_get_uri (folder)), "action-name", "win.trend", NULL));
  list_traces (self, traces, MAX_FROM_FOLDER);
  return GTK_WIDGET (self);
}
