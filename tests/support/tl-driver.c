#include "tl-driver.h"

#define WAKE_UP_MS 5
#define SETTLE_US 300000

static gboolean
wake_up (gpointer unused)
{
  return G_SOURCE_CONTINUE;
}

void
tl_driver_iterate (void)
{
  guint source = g_timeout_add (WAKE_UP_MS, wake_up, NULL);

  g_main_context_iteration (NULL, TRUE);
  g_source_remove (source);
}

void
tl_driver_settle (void)
{
  gint64 start = g_get_monotonic_time ();

  WAIT_UNTIL (g_get_monotonic_time () - start > SETTLE_US && !g_main_context_pending (NULL));
}

gpointer
tl_driver_find (gpointer widget, const char *text)
{
  gpointer found = NULL;
  const char *shown;

  if (widget == NULL || !gtk_widget_get_mapped (widget) || gtk_widget_get_width (widget) == 0)
    return NULL;

  shown = GTK_IS_LABEL (widget)         ? gtk_label_get_text (widget)
          : GTK_IS_INSCRIPTION (widget) ? gtk_inscription_get_text (widget)
                                        : NULL;
  if (shown != NULL ? strstr (shown, text) != NULL : g_str_equal (gtk_widget_get_name (widget), text))
    return widget;

  for (GtkWidget *child = gtk_widget_get_first_child (widget); child != NULL && found == NULL;
       child = gtk_widget_get_next_sibling (child))
    found = tl_driver_find (child, text);
  return found;
}

gpointer
tl_driver_await (gpointer parent, const char *text)
{
  g_assert_nonnull (parent);
  WAIT_UNTIL (tl_driver_find (parent, text) != NULL);
  return tl_driver_find (parent, text);
}

void
tl_driver_send (const char *format, ...)
{
  g_autofree char *arguments = NULL;
  g_autofree char *command = NULL;
  va_list values;
  int status;

  va_start (values, format);
  arguments = g_strdup_vprintf (format, values);
  va_end (values);

  command = g_strconcat ("xdotool ", arguments, NULL);
  g_assert_true (g_spawn_command_line_sync (command, NULL, NULL, &status, NULL) && status == 0);
  tl_driver_settle ();
}

/* With no window manager, the window is at the corner of the screen. */
void
tl_driver_point_at (gpointer widget, double x, double y)
{
  GtkNative *native = gtk_widget_get_native (widget);
  graphene_point_t point;
  double left, top;

  g_assert_true (gtk_widget_compute_point (widget, GTK_WIDGET (native),
                                           &GRAPHENE_POINT_INIT ((float) x, (float) y), &point));
  gtk_native_get_surface_transform (native, &left, &top);
  tl_driver_send ("mousemove %d %d", (int) (point.x + left), (int) (point.y + top));
}

void
tl_driver_click (gpointer widget, double x, double y)
{
  tl_driver_point_at (widget, x, y);
  tl_driver_send ("click 1");
}

void
tl_driver_click_text (gpointer parent, const char *text)
{
  tl_driver_await (parent, text);
  tl_driver_settle ();
  tl_driver_click (tl_driver_await (parent, text), 12, 10);
}

TlWindow *
tl_driver_open (GApplication *application, const char *folder, const char *name)
{
  g_autoptr (GFile) file = g_file_new_build_filename (folder, name, NULL);
  TlWindow *window = tl_window_new (GTK_APPLICATION (application));

  tl_window_open (window, file);
  WAIT_UNTIL (tl_window_get_document (window) == NULL
              || (!tl_document_is_loading (tl_window_get_document (window))
                  && !tl_document_is_resolving (tl_window_get_document (window))));
  WAIT_UNTIL (gtk_widget_get_mapped (GTK_WIDGET (window)) && gtk_widget_get_width (GTK_WIDGET (window)) > 0);
  return window;
}

gboolean
tl_driver_shows (TlWindow *window, const char *part, const char *text)
{
  return tl_driver_find (tl_driver_find (window, part), text) != NULL;
}
