#include "ui/panels/tl-module-details.h"

#include <glib/gi18n.h>

#include "ui/widgets/tl-widgets.h"

/* A module may have been looked for in hundreds of places that do not have it. */
#define MOST_LISTED_ABSENCES 12

static void
add_button (GtkBox *box, const char *label, const char *action, GVariant *target)
{
  gtk_box_append (box, g_object_new (GTK_TYPE_BUTTON, "label", label, "use-underline", TRUE, "valign",
                                     GTK_ALIGN_CENTER, "action-target", target, "action-name", action, NULL));
}

static GtkBox *
add_title (GtkBox *box, const char *title)
{
  GtkBox *line = g_object_new (GTK_TYPE_BOX, "spacing", 6, NULL);
  GtkWidget *label = tl_label_new (title, "heading");

  g_object_set (label, "hexpand", TRUE, "valign", GTK_ALIGN_CENTER, NULL);
  gtk_box_append (line, label);
  gtk_box_append (box, GTK_WIDGET (line));
  return line;
}

static void
add_attempt (GtkBox *box, const TlModule *module, const TlModuleState *state, const TlAttempt *attempt)
{
  gboolean is_used = attempt->outcome == TL_ATTEMPT_USED;
  g_autofree char *reason =
      attempt->detail != NULL
          ? g_strdup_printf (is_used ? _ ("Used: %s") : _ ("Not used: %s"), attempt->detail)
          : g_strdup (is_used ? _ ("Used") : _ ("Not there"));
  GtkBox *line = g_object_new (GTK_TYPE_BOX, "spacing", 6, NULL);
  GtkBox *texts = g_object_new (GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL, "hexpand", TRUE, NULL);

  gtk_box_append (texts, tl_label_new (attempt->path, NULL));
  gtk_box_append (texts, tl_label_new (reason, "location"));
  gtk_box_append (line, GTK_WIDGET (texts));
  if (attempt->outcome == TL_ATTEMPT_MISMATCH && state->status == TL_MODULE_MISMATCH
      && !tl_location_is_server (attempt->path))
    add_button (line, _ ("Use Anyway"), "modules.force", g_variant_new ("(ss)", module->name, attempt->path));
  gtk_box_append (box, GTK_WIDGET (line));
}

static void
describe_module (GtkBox *box, const TlModule *module)
{
  const TlModuleState *state = module->state;
  GtkBox *title = add_title (box, tl_module_get_title (module));
  g_autofree char *identity =
      g_strdup_printf (_ ("Identity: %s"), module->identity != NULL ? module->identity : _ ("None recorded"));
  gboolean is_hidden = FALSE;
  guint n_absences = 0;

  if (state->message != NULL)
    gtk_box_append (box, tl_label_new (state->message, NULL));
  gtk_box_append (box, tl_label_new (identity, "location"));
  if (state->n_attempts > 0)
    gtk_box_append (box, tl_label_new (_ ("Places Tried"), "heading"));

  /* The places that had a file come first. */
  for (guint i = 0; i < state->n_attempts; i++)
    if (state->attempts[i].outcome != TL_ATTEMPT_ABSENT)
      {
        add_attempt (box, module, state, &state->attempts[i]);
        is_hidden |= state->attempts[i].outcome == TL_ATTEMPT_HIDDEN && state->status != TL_MODULE_LOADED;
      }
  for (guint i = 0; i < state->n_attempts; i++)
    if (state->attempts[i].outcome == TL_ATTEMPT_ABSENT && n_absences++ < MOST_LISTED_ABSENCES)
      add_attempt (box, module, state, &state->attempts[i]);
  if (n_absences > MOST_LISTED_ABSENCES)
    add_button (box, _ ("Show All Places"), "win.show-report", g_variant_new_string ("symbol-search"));

  if (is_hidden)
    add_button (title, _ ("Give Access…"), "modules.choose-folder", NULL);
  add_button (title, _ ("_Locate…"), "modules.locate-selected", NULL);
}

GtkWidget *
tl_module_details_new (const TlSnapshot *snapshot, const GArray *modules)
{
  GtkBox *box =
      g_object_new (GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL, "spacing", 6, "name",
                    "module-details", "css-classes", (const char *[]){ "module-details", NULL }, NULL);
  g_autofree char *count = g_strdup_printf (ngettext ("%u module", "%u modules", modules->len), modules->len);

  if (modules->len == 0)
    gtk_box_append (
        box, tl_label_new (_ ("Select a module to see where its symbols were looked for"), "dim-label"));
  else if (modules->len == 1)
    describe_module (box, tl_snapshot_get_module (snapshot, g_array_index (modules, guint32, 0)));
  else
    add_button (add_title (box, count), _ ("_Locate Their Folder…"), "modules.locate-selected", NULL);

  return GTK_WIDGET (box);
}
