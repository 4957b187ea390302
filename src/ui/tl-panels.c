#include "ui/tl-panels.h"

#include <glib/gi18n.h>

#include "ui/tl-module-panel.h"
#include "ui/tl-report-view.h"
#include "ui/tl-widgets.h"

typedef struct
{
  const char *title;
  const char *reports[4];
  gboolean side_by_side; /* the second report stays in view beside the first */
} Tab;

static const Tab tabs[] = {
  { N_ ("Timers"), { "timers", "slices" } },
  { N_ ("Frames"), { "frames", "frame-stats" } },
  { N_ ("Files"), { "files", "file-ops" } },
  { N_ ("Memory"), { "blocks", "allocations" } },
  { N_ ("Metadata"), { "metadata", "metadata-types" }, TRUE },
  { N_ ("Log"), { "logs", "marks" } },
  { N_ ("Counters"), { "counters" } },
  { N_ ("Modules"), { "modules", "addresses", "symbol-search" } },
  { N_ ("Trace"), { "threads", "events" } },
};

/* In each, the values of an option, then their titles. */
static const char *const rules[][10] = { { "live", "all" }, { N_ ("Live at the End"), N_ ("All Blocks") } };
static const char *const groupings[][10] = {
  { "tag", "asset", "class", "package", "metadata", "function", "thread", "heap", "size" },
  { N_ ("By Tag"), N_ ("By Asset"), N_ ("By Class"), N_ ("By Package"), N_ ("By Metadata"),
    N_ ("By Function"), N_ ("By Thread"), N_ ("By Heap"), N_ ("By Size") },
};

struct _TlPanels
{
  AdwBin parent_instance;

  TlSelection *selection;
  GtkNotebook *notebook;
  GtkWidget *pages[G_N_ELEMENTS (tabs)];
  GtkStack *stacks[G_N_ELEMENTS (tabs)];
};

G_DEFINE_FINAL_TYPE (TlPanels, tl_panels, ADW_TYPE_BIN)

static void
on_filtered (TlReportView *view, GtkEditable *entry)
{
  tl_report_view_set_filter (view, gtk_editable_get_text (entry));
}

static void
on_choice (TlReportView *view, GParamSpec *spec, GtkDropDown *menu)
{
  const char *const *values = g_object_get_data (G_OBJECT (menu), "values");

  tl_report_view_set_option (view, values == rules[0] ? TL_OPTION_RULE : TL_OPTION_BY,
                             values[gtk_drop_down_get_selected (menu)]);
}

static void
add_choice (GtkBox *bar, GtkWidget *view, const char *name, const char *const (*choices)[10])
{
  GtkStringList *titles = gtk_string_list_new (NULL);
  GtkWidget *menu;

  for (guint i = 0; choices[1][i] != NULL; i++)
    gtk_string_list_append (titles, _ (choices[1][i]));
  menu = gtk_drop_down_new (G_LIST_MODEL (titles), NULL);
  tl_widget_set_accessible_name (menu, name);
  g_object_set_data (G_OBJECT (menu), "values", (gpointer) choices[0]);
  g_signal_connect_object (menu, "notify::selected", G_CALLBACK (on_choice), view, G_CONNECT_SWAPPED);
  g_object_bind_property (view, "sensitive", menu, "visible", G_BINDING_SYNC_CREATE);
  gtk_box_append (bar, menu);
}

static void
follow_mapping (GtkWidget *view)
{
  gtk_widget_set_sensitive (view, gtk_widget_get_mapped (view));
}

/* A view's controls are in the tab's bar, and show only while it does. */
static GtkWidget *
make_view (TlPanels *self, const TlReport *report, GtkBox *bar)
{
  GtkWidget *view, *filter;

  if (g_str_equal (report->name, "modules"))
    return tl_module_panel_new (self->selection);

  view = tl_report_view_new (self->selection, report);
  gtk_widget_set_sensitive (view, FALSE);
  g_signal_connect_after (view, "map", G_CALLBACK (follow_mapping), NULL);
  g_signal_connect_after (view, "unmap", G_CALLBACK (follow_mapping), NULL);
  if (tl_report_takes (report, TL_OPTION_BY))
    add_choice (bar, view, _ ("Grouping"), groupings);
  if (tl_report_takes (report, TL_OPTION_RULE))
    add_choice (bar, view, _ ("Lifetime"), rules);

  filter = g_object_new (GTK_TYPE_SEARCH_ENTRY, "placeholder-text", _ ("Filter"), NULL);
  tl_widget_set_accessible_name (filter, _ ("Filter"));
  g_signal_connect_object (filter, "search-changed", G_CALLBACK (on_filtered), view, G_CONNECT_SWAPPED);
  g_object_bind_property (view, "sensitive", filter, "visible", G_BINDING_SYNC_CREATE);
  gtk_box_append (bar, filter);
  return view;
}

static GtkWidget *
make_page (TlPanels *self, guint index)
{
  const Tab *tab = &tabs[index];
  GtkStack *stack = self->stacks[index] =
      g_object_new (GTK_TYPE_STACK, "vexpand", TRUE, "hexpand", TRUE, "hhomogeneous", FALSE, NULL);
  GtkWidget *switcher = g_object_new (GTK_TYPE_STACK_SWITCHER, "stack", stack, "visible",
                                      tab->reports[1] != NULL && !tab->side_by_side, NULL);
  GtkBox *bar = GTK_BOX (gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 6));
  GtkBox *body = GTK_BOX (gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 0));
  GtkWidget *page = gtk_box_new (GTK_ORIENTATION_VERTICAL, 0);

  gtk_widget_add_css_class (GTK_WIDGET (bar), "panel-bar");
  gtk_box_append (bar, switcher);
  gtk_box_append (bar, g_object_new (ADW_TYPE_BIN, "hexpand", TRUE, NULL));
  gtk_box_append (body, GTK_WIDGET (stack));

  for (guint i = 0; tab->reports[i] != NULL; i++)
    {
      const TlReport *report = tl_report_find (tab->reports[i], NULL);

      if (tab->side_by_side && i > 0)
        {
          GtkWidget *view = tl_report_view_new (self->selection, report);

          gtk_widget_set_size_request (view, 280, -1);
          gtk_box_prepend (body, gtk_separator_new (GTK_ORIENTATION_VERTICAL));
          gtk_box_prepend (body, view);
        }
      else
        gtk_stack_add_titled (stack, make_view (self, report, bar), report->name, _ (report->title));
    }

  gtk_box_append (GTK_BOX (page), GTK_WIDGET (bar));
  gtk_box_append (GTK_BOX (page), GTK_WIDGET (body));
  return page;
}

static void
add_tabs (TlPanels *self)
{
  const TlSnapshot *snapshot = tl_selection_get_snapshot (self->selection);
  int position = 0;

  for (guint i = 0; i < G_N_ELEMENTS (tabs); position += self->pages[i++] != NULL)
    {
      const char *with_data = NULL;

      for (guint r = 0; self->pages[i] == NULL && with_data == NULL && tabs[i].reports[r] != NULL; r++)
        with_data =
            tl_report_find (tabs[i].reports[r], NULL)->has_data (snapshot) ? tabs[i].reports[r] : NULL;
      if (with_data == NULL)
        continue;

      gtk_notebook_insert_page (self->notebook, self->pages[i] = make_page (self, i),
                                gtk_label_new (_ (tabs[i].title)), position);
      if (!tabs[i].side_by_side)
        gtk_stack_set_visible_child_name (self->stacks[i], with_data);
      if (position == 0)
        gtk_notebook_set_current_page (self->notebook, 0);
    }
}

void
tl_panels_show (TlPanels *self, const char *name)
{
  for (guint i = 0; i < G_N_ELEMENTS (tabs); i++)
    if (self->pages[i] != NULL && gtk_stack_get_child_by_name (self->stacks[i], name) != NULL)
      {
        gtk_stack_set_visible_child_name (self->stacks[i], name);
        gtk_notebook_set_current_page (self->notebook,
                                       gtk_notebook_page_num (self->notebook, self->pages[i]));
      }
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
  G_OBJECT_CLASS (class)->finalize = tl_panels_finalize;
}

static void
tl_panels_init (TlPanels *self)
{
  self->notebook =
      g_object_new (GTK_TYPE_NOTEBOOK, "show-border", FALSE, "scrollable", TRUE, "height-request", 300, NULL);
  tl_widget_set_accessible_name (self->notebook, _ ("Reports"));
  adw_bin_set_child (ADW_BIN (self), GTK_WIDGET (self->notebook));
}

GtkWidget *
tl_panels_new (TlSelection *selection)
{
  TlPanels *self = g_object_new (TL_TYPE_PANELS, NULL);

  self->selection = g_object_ref (selection);
  g_signal_connect_object (tl_selection_get_document (selection), "changed", G_CALLBACK (add_tabs), self,
                           G_CONNECT_SWAPPED);
  add_tabs (self);
  return GTK_WIDGET (self);
}
