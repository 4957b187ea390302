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
  g_test_message ("Awaiting “%s”", text);
  WAIT_UNTIL (tl_driver_find (parent, text) != NULL);
  return tl_driver_find (parent, text);
}

static GtkWindow *
find_window (const char *title)
{
  g_autoptr (GList) windows = gtk_window_list_toplevels ();

  for (const GList *link = windows; link != NULL; link = link->next)
    if (g_strcmp0 (gtk_window_get_title (link->data), title) == 0 && gtk_widget_get_mapped (link->data))
      return link->data;
  return NULL;
}

GtkWindow *
tl_driver_await_window (const char *title)
{
  WAIT_UNTIL (find_window (title) != NULL);
  return find_window (title);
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
static graphene_point_t
locate (GtkWidget *widget, double x, double y)
{
  GtkNative *native = gtk_widget_get_native (widget);
  graphene_point_t point;
  double left, top;

  g_assert_true (gtk_widget_compute_point (widget, GTK_WIDGET (native),
                                           &GRAPHENE_POINT_INIT ((float) x, (float) y), &point));
  gtk_native_get_surface_transform (native, &left, &top);
  if (GTK_IS_POPOVER (native))
    {
      GdkPopup *popup = GDK_POPUP (gtk_native_get_surface (native));

      left += gdk_popup_get_position_x (popup);
      top += gdk_popup_get_position_y (popup);
    }

  return GRAPHENE_POINT_INIT ((float) (point.x + left), (float) (point.y + top));
}

/* On a busy machine, a layout can move the widget while the pointer is on its way. */
void
tl_driver_point_at (gpointer widget, double x, double y)
{
  g_autoptr (GtkWidget) held = g_object_ref (widget);
  graphene_point_t aim, place = locate (held, x, y);

  do
    {
      aim = place;
      tl_driver_send ("mousemove %d %d", (int) aim.x, (int) aim.y);
      if (gtk_widget_get_mapped (held))
        place = locate (held, x, y);
    }
  while (!graphene_point_equal (&aim, &place));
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
tl_driver_reopen (GApplication *application, const char *folder, const char *name)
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

void
tl_driver_forget_sessions (void)
{
  g_autofree char *folder = g_build_filename (g_get_user_state_dir (), "tracelathe", "sessions", NULL);
  g_autoptr (GDir) entries = g_dir_open (folder, 0, NULL);

  /* with-display gives each run a state folder of its own, so these are never the user's. */
  g_assert_true (g_str_has_prefix (folder, g_get_tmp_dir ()));
  for (const char *name; entries != NULL && (name = g_dir_read_name (entries)) != NULL;)
    {
      g_autofree char *path = g_build_filename (folder, name, NULL);

      g_assert_cmpint (unlink (path), ==, 0);
    }
}

TlWindow *
tl_driver_open (GApplication *application, const char *folder, const char *name)
{
  tl_driver_forget_sessions ();
  return tl_driver_reopen (application, folder, name);
}

TlWindow *
tl_driver_open_demo (GApplication *application)
{
  return tl_driver_open (application, g_getenv ("TRACELATHE_BUILD_DIR"), "tests/demo.utrace");
}

TlWindow *
tl_driver_open_shared (GApplication *application, const char *name)
{
  g_autofree char *folder = g_build_filename (g_getenv ("TRACELATHE_SHARED"), "traces", NULL);

  if (g_file_test (folder, G_FILE_TEST_IS_DIR))
    return tl_driver_open (application, folder, name);

  g_test_skip ("../shared/traces is missing");
  return NULL;
}

const TlScene *
tl_driver_get_scene (TlWindow *window)
{
  WAIT_UNTIL (tl_timeline_is_current (tl_driver_await (window, "TlTimeline")));
  tl_driver_settle ();
  return tl_timeline_get_scene (tl_driver_await (window, "TlTimeline"));
}

void
tl_driver_point_at_slice (TlWindow *window, TlSubject subject)
{
  const TlScene *scene = tl_driver_get_scene (window);
  TlSlice slice = tl_subject_get_slice (subject, scene->snapshot);
  guint lane;
  const TlSceneRow *row = tl_scene_find_subject (scene, subject, &lane);

  tl_driver_point_at (tl_driver_await (window, "TlTimeline"),
                      tl_scene_time_to_x (scene, slice.start / 2 + slice.end / 2),
                      tl_scene_get_lane_y (scene, row, lane) + 5);
}

void
tl_driver_drag_range (TlWindow *window, TlTime from, TlTime to, int miss)
{
  const TlScene *scene = tl_driver_get_scene (window);
  GtkWidget *timeline = tl_driver_await (window, "TlTimeline");

  tl_driver_point_at (timeline, tl_scene_time_to_x (scene, from) + miss, 8);
  tl_driver_send ("mousedown 1");
  tl_driver_point_at (timeline, tl_scene_time_to_x (scene, to) + miss, 8);
  tl_driver_send ("mouseup 1");
}

void
tl_driver_zoom_to_demo_hitch (TlWindow *window)
{
  const TlSnapshot *snapshot = tl_driver_get_scene (window)->snapshot;

  tl_driver_drag_range (window, tl_snapshot_get_frame_span (snapshot, TL_FRAME_GAME, 28).from,
                        tl_snapshot_get_frame_span (snapshot, TL_FRAME_GAME, 37).to, 0);
  tl_driver_point_at (tl_driver_await (window, "TlPanels"), 900, 10);
  tl_driver_send ("key f");
  tl_driver_settle ();
}

void
tl_driver_show_tab (TlWindow *window, const char *title)
{
  tl_driver_click_text (
      gtk_widget_get_first_child (tl_driver_await (tl_driver_await (window, "TlPanels"), "GtkNotebook")),
      title);
}

void
tl_driver_choose (gpointer parent, const char *label)
{
  WAIT_UNTIL (tl_driver_find (parent, "GtkPopoverMenu") != NULL
              || tl_driver_find (parent, "GtkPopover") != NULL);
  tl_driver_click_text (tl_driver_find (parent, "GtkPopoverMenu") != NULL
                            ? tl_driver_find (parent, "GtkPopoverMenu")
                            : tl_driver_find (parent, "GtkPopover"),
                        label);
}
