#include "ui/panels/tl-panels.h"

#include <glib/gi18n.h>

#include "reports/tl-reports.h"
#include "ui/panels/tl-filter-bar.h"
#include "ui/panels/tl-range-button.h"
#include "ui/panels/tl-thread-button.h"
#include "ui/panels/tl-views.h"
#include "ui/table/tl-table-view.h"
#include "ui/widgets/tl-widgets.h"

#define MAX_VIEWS 7

/* Only the report is required. */
typedef struct
{
  const char *report; /* the view needs its data */
  TlViewFunc *make;
  const char *name;
  const char *title;
  const char *source; /* of call paths, which it shows instead of the report */
} View;

typedef struct
{
  const char *title;
  View views[MAX_VIEWS + 1];
  GtkWidget *(*make_bar) (TlSelection *selection);
  const char *(*get_title) (const TlSnapshot *snapshot); /* if the format has a word of its own */
} Tab;

static const Tab tabs[] = {
  { N_ ("Summary"), { { "events", tl_summary_view_new, "summary" } } },
  { N_ ("Profile"),
    { { "profile", tl_flame_view_new, "sample-flame-graph", N_ ("Flame Graph"), "samples" },
      { "profile", tl_profile_view_new },
      { "profile", tl_call_tree_view_new, "sample-call-tree", N_ ("Call Tree"), "samples" },
      { "instructions", tl_instructions_view_new },
      { "profile-events" },
      { "samples" },
      { "activity" } },
    tl_sample_bar_new },
  { N_ ("Scheduling"), { { "thread-times" }, { "wakers" } } },
  { N_ ("GPU"),
    { { "kernels" },
      { "gpu-operators", tl_gpu_operators_view_new },
      { "gpu-operators", tl_flame_view_new, "gpu-flame-graph", N_ ("Flame Graph"), "gpu" },
      { "gpu-ops" },
      { "gpu-usage" } } },
  { N_ ("Timers"),
    { { "timers", tl_timers_view_new, .title = N_ ("Totals") },
      { "timers-per-frame", tl_timers_per_frame_view_new },
      { "waits" },
      { "slices" } },
    .get_title = tl_snapshot_get_timers_title },
  { N_ ("Calls"),
    { { "timers", tl_flame_view_new, "flame-graph", N_ ("Flame Graph"), "slices" },
      { "timers", tl_call_tree_view_new, "call-tree", N_ ("Call Tree"), "slices" } } },
  { N_ ("Frames"),
    { { "frames", tl_frames_view_new }, { "worst-frames", .title = N_ ("Worst") }, { "frame-stats" } } },
  { N_ ("Tasks"), { { "task-groups", tl_task_groups_view_new }, { "tasks" }, { "critical-path" } } },
  { N_ ("Loading"),
    { { "packages", tl_packages_view_new },
      { "load-requests" },
      { "package-imports" },
      { "io-groups", tl_io_groups_view_new },
      { "io-requests" } } },
  { N_ ("Findings"), { { "findings", tl_findings_view_new } } },
  { N_ ("Files"), { { "file-groups", tl_files_view_new, "files" }, { "file-ops" } } },
  { N_ ("Memory"),
    { { "allocations", tl_allocations_view_new },
      { "blocks" },
      { "allocations", tl_flame_view_new, "memory-flame-graph", N_ ("Flame Graph"), "allocations" },
      { "allocations", tl_call_tree_view_new, "memory-call-tree", N_ ("Call Tree"), "allocations" },
      { "memory-graphs" } },
    tl_lifetime_bar_new },
  { N_ ("Metadata"), { { "metadata-tree", tl_metadata_view_new }, { "metadata" }, { "metadata-types" } } },
  { N_ ("Log"), { { "logs", tl_log_view_new }, { "marks" }, { "screenshots" } } },
  { N_ ("Counters"), { { "counter-stats", tl_counters_view_new }, { "counters", .title = N_ ("Values") } } },
  { N_ ("Modules"), { { "modules", tl_modules_view_new }, { "addresses" }, { "symbol-search" } } },
  { N_ ("Trace"), { { "threads" }, { "processes" }, { "events" } } },
  { N_ ("Query"), { { "events", tl_query_view_new, "query" } } },
  { N_ ("Marks"), { { "events", tl_marks_view_new, "user-marks" } } },
};

/* A view is built when it is first shown. */
typedef struct
{
  TlPanels *panels;
  const Tab *tab;
  AdwBin *bin;
  GtkStack *views;
  GtkWidget *switcher;
  GtkStack *controls;
} Page;

struct _TlPanels
{
  AdwBin parent_instance;

  TlSelection *selection;
  GtkNotebook *notebook;
  GtkWidget *comparison;
  Page pages[G_N_ELEMENTS (tabs)];
};

G_DEFINE_FINAL_TYPE (TlPanels, tl_panels, ADW_TYPE_BIN)

static const char *
get_name (const View *view)
{
  return view->name != NULL ? view->name : view->report;
}

static const View *
find_view (const Tab *tab, const char *name)
{
  for (const View *view = tab->views; view->report != NULL; view++)
    if (g_strcmp0 (get_name (view), name) == 0)
      return view;
  return NULL;
}

static gboolean
has_data (const Page *page, const View *view)
{
  TlSelection *selection = page->panels->selection;

  if (view->make == tl_marks_view_new)
    return tl_user_marks_get_list (tl_selection_get_user_marks (selection))->len > 0;

  return view->make == tl_summary_view_new || view->make == tl_query_view_new
         || tl_report_has_data (tl_report_find (view->report, NULL), tl_selection_get_snapshot (selection));
}

static const View *
find_view_with_data (const Page *page)
{
  for (const View *view = page->tab->views; view->report != NULL; view++)
    if (has_data (page, view))
      return view;

  return NULL;
}

static const char *
get_view_title (const Page *page, const View *view)
{
  if (g_str_equal (view->report, "marks"))
    return tl_snapshot_get_marks_title (tl_selection_get_snapshot (page->panels->selection));

  return _ (view->title != NULL ? view->title : tl_report_find (view->report, NULL)->title);
}

static void
update_views (const Page *page)
{
  const View *first = find_view_with_data (page);
  guint n_offered = 0;

  gtk_label_set_text (GTK_LABEL (gtk_notebook_get_tab_label (page->panels->notebook, GTK_WIDGET (page->bin))),
                      page->tab->get_title != NULL
                          ? page->tab->get_title (tl_selection_get_snapshot (page->panels->selection))
                      : first != NULL && first != page->tab->views ? get_view_title (page, first)
                                                                   : _ (page->tab->title));
  if (page->views == NULL)
    return;

  for (const View *view = page->tab->views; view->report != NULL; view++)
    {
      gboolean is_offered = has_data (page, view) || (first == NULL && view == page->tab->views);

      gtk_stack_page_set_visible (
          gtk_stack_get_page (page->views, gtk_stack_get_child_by_name (page->views, get_name (view))),
          is_offered);
      n_offered += is_offered;
    }
  gtk_widget_set_visible (page->switcher, n_offered > 1);
}

static void
on_view_chosen (Page *page)
{
  const View *view = find_view (page->tab, gtk_stack_get_visible_child_name (page->views));
  AdwBin *slot = ADW_BIN (gtk_stack_get_visible_child (page->views));
  GtkBox *controls;

  if (view == NULL)
    return;

  if (adw_bin_get_child (slot) == NULL)
    {
      controls = g_object_new (GTK_TYPE_BOX, "spacing", 6, "halign", GTK_ALIGN_END, NULL);
      gtk_stack_add_named (page->controls, GTK_WIDGET (controls), get_name (view));
      adw_bin_set_child (
          slot, (view->make != NULL ? view->make : tl_table_view_new) (
                    page->panels->selection, view->source != NULL ? view->source : view->report, controls));
    }
  gtk_stack_set_visible_child_name (page->controls, get_name (view));
}

static void
build_page (Page *page, const View *first)
{
  GtkWidget *bar = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 12);
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_VERTICAL, 0);

  page->views =
      g_object_new (GTK_TYPE_STACK, "vexpand", TRUE, "hhomogeneous", FALSE, "vhomogeneous", FALSE, NULL);
  page->controls = g_object_new (GTK_TYPE_STACK, "hexpand", TRUE, "hhomogeneous", FALSE, NULL);
  for (const View *view = page->tab->views; view->report != NULL; view++)
    gtk_stack_add_titled (page->views, adw_bin_new (), get_name (view), get_view_title (page, view));
  page->switcher = g_object_new (GTK_TYPE_STACK_SWITCHER, "stack", page->views, NULL);
  update_views (page);

  gtk_box_append (GTK_BOX (bar), page->switcher);
  gtk_box_append (GTK_BOX (bar), GTK_WIDGET (page->controls));
  gtk_widget_add_css_class (bar, "panel-bar");
  gtk_widget_set_visible (bar, first->make != tl_summary_view_new && first->make != tl_marks_view_new);
  if (page->tab->make_bar != NULL)
    {
      GtkWidget *shared = page->tab->make_bar (page->panels->selection);

      gtk_widget_add_css_class (shared, "panel-bar");
      gtk_box_append (GTK_BOX (box), shared);
    }
  gtk_box_append (GTK_BOX (box), bar);
  gtk_box_append (GTK_BOX (box), GTK_WIDGET (page->views));

  gtk_stack_set_visible_child_name (page->views, get_name (first));
  g_signal_connect_swapped (page->views, "notify::visible-child", G_CALLBACK (on_view_chosen), page);
  on_view_chosen (page);
  adw_bin_set_child (page->bin, box);
}

static void
on_tab_chosen (GtkNotebook *notebook, GtkWidget *bin, guint position, TlPanels *self)
{
  Page *page = g_object_get_data (G_OBJECT (bin), "page");

  if (page != NULL && page->views == NULL)
    build_page (page, find_view_with_data (page) != NULL ? find_view_with_data (page) : page->tab->views);
}

static void
add_tabs (TlPanels *self)
{
  int position = 0;

  for (Page *page = self->pages; page < self->pages + G_N_ELEMENTS (tabs); page++)
    {
      if (page->bin == NULL && find_view_with_data (page) != NULL)
        {
          page->bin = ADW_BIN (adw_bin_new ());
          g_object_set_data (G_OBJECT (page->bin), "page", page);
          gtk_notebook_insert_page (self->notebook, GTK_WIDGET (page->bin), gtk_label_new (NULL), position);
        }
      if (page->bin != NULL)
        update_views (page);
      position += page->bin != NULL;
    }
}

void
tl_panels_show (TlPanels *self, const char *name)
{
  for (Page *page = self->pages; page < self->pages + G_N_ELEMENTS (tabs); page++)
    if (page->bin != NULL && find_view (page->tab, name) != NULL)
      {
        gtk_notebook_set_current_page (self->notebook,
                                       gtk_notebook_page_num (self->notebook, GTK_WIDGET (page->bin)));
        gtk_stack_set_visible_child_name (page->views, name);
      }
}

/* NULL while the comparison is shown. */
static const Page *
get_shown_page (TlPanels *self)
{
  return g_object_get_data (
      G_OBJECT (gtk_notebook_get_nth_page (self->notebook, gtk_notebook_get_current_page (self->notebook))),
      "page");
}

const char *
tl_panels_get_shown (TlPanels *self)
{
  return get_shown_page (self) != NULL ? gtk_stack_get_visible_child_name (get_shown_page (self)->views)
                                       : NULL;
}

void
tl_panels_focus_view (TlPanels *self)
{
  if (get_shown_page (self) != NULL)
    gtk_widget_grab_focus (
        adw_bin_get_child (ADW_BIN (gtk_stack_get_visible_child (get_shown_page (self)->views))));
}

void
tl_panels_set_comparison (TlPanels *self, GtkWidget *view)
{
  if (self->comparison != NULL)
    gtk_notebook_remove_page (self->notebook, gtk_notebook_page_num (self->notebook, self->comparison));

  self->comparison = view;
  gtk_notebook_set_current_page (
      self->notebook,
      view != NULL ? gtk_notebook_append_page (self->notebook, view, gtk_label_new (_ ("Comparison"))) : 0);
}

/* Whoever picks a frame wants to know why it was slow. */
static void
on_subject_changed (TlPanels *self)
{
  if (gtk_notebook_get_current_page (self->notebook) == 0
      && tl_subject_is_frame (tl_selection_get_subject (self->selection),
                              tl_selection_get_snapshot (self->selection), NULL))
    tl_panels_show (self, "frames");
}

/* As a notebook or a stack is taken apart, it switches to each page that is left. */
static void
tl_panels_dispose (GObject *object)
{
  TlPanels *self = TL_PANELS (object);

  for (Page *page = self->pages; page < self->pages + G_N_ELEMENTS (tabs); page++)
    if (page->views != NULL)
      g_signal_handlers_disconnect_by_data (g_steal_pointer (&page->views), page);
  if (self->notebook != NULL)
    g_signal_handlers_disconnect_by_data (g_steal_pointer (&self->notebook), self);
  G_OBJECT_CLASS (tl_panels_parent_class)->dispose (object);
}

static void
tl_panels_finalize (GObject *object)
{
  g_object_unref (TL_PANELS (object)->selection);
  G_OBJECT_CLASS (tl_panels_parent_class)->finalize (object);
}

static void
tl_panels_class_init (TlPanelsClass *class)
{
  G_OBJECT_CLASS (class)->dispose = tl_panels_dispose;
  G_OBJECT_CLASS (class)->finalize = tl_panels_finalize;
}

static void
tl_panels_init (TlPanels *self)
{
  for (gsize i = 0; i < G_N_ELEMENTS (tabs); i++)
    self->pages[i] = (Page){ self, &tabs[i] };

  self->notebook = g_object_new (GTK_TYPE_NOTEBOOK, "show-border", FALSE, "scrollable", TRUE,
                                 "height-request", 160, "vexpand", TRUE, NULL);
  tl_widget_set_accessible_name (self->notebook, _ ("Reports"));
  g_signal_connect_object (self->notebook, "switch-page", G_CALLBACK (on_tab_chosen), self, 0);
}

GtkWidget *
tl_panels_new (TlSelection *selection)
{
  TlPanels *self = g_object_new (TL_TYPE_PANELS, NULL);
  GtkBox *box = GTK_BOX (gtk_box_new (GTK_ORIENTATION_VERTICAL, 0));
  GtkWidget *scope = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 0);

  self->selection = g_object_ref (selection);
  gtk_box_append (GTK_BOX (scope), tl_thread_button_new (selection));
  gtk_box_append (GTK_BOX (scope), tl_range_button_new (selection));
  gtk_box_append (box, GTK_WIDGET (self->notebook));
  gtk_box_append (box, tl_filter_bar_new (selection));
  adw_bin_set_child (ADW_BIN (self), GTK_WIDGET (box));
  gtk_notebook_set_action_widget (self->notebook, scope, GTK_PACK_END);
  g_signal_connect_object (tl_selection_get_document (selection), "changed", G_CALLBACK (add_tabs), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (selection, "subject-changed", G_CALLBACK (on_subject_changed), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (tl_selection_get_user_marks (selection), "changed", G_CALLBACK (add_tabs), self,
                           G_CONNECT_SWAPPED);
  add_tabs (self);
  return GTK_WIDGET (self);
}
