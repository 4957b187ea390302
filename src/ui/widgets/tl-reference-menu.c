#include "ui/widgets/tl-reference-menu.h"

#include "base/text/tl-names.h"
#include "base/text/tl-text.h"
#include "model/tl-files.h"
#include "model/tl-frames.h"
#include "model/tl-memory.h"
#include "model/tl-samples.h"
#include "ui/widgets/tl-widgets.h"

#include <glib/gi18n.h>

const char *
tl_reference_kind_get_title (TlReferenceKind kind)
{
  static const char *const titles[] = {
    [TL_REFERS_TO_TIMER] = N_ ("Timer"),   [TL_REFERS_TO_METADATA] = N_ ("Metadata"),
    [TL_REFERS_TO_FILE] = N_ ("File"),     [TL_REFERS_TO_FUNCTION] = N_ ("Function"),
    [TL_REFERS_TO_THREAD] = N_ ("Thread"), [TL_REFERS_TO_MODULE] = N_ ("Module"),
    [TL_REFERS_TO_LINE] = N_ ("Source"),   [TL_REFERS_TO_COUNTER] = N_ ("Counter"),
  };

  g_assert (kind != TL_REFERS_TO_NOTHING && kind < G_N_ELEMENTS (titles));
  return _ (titles[kind]);
}

static GMenuModel *
make_section (const TlReference *reference, const TlSnapshot *snapshot, TlMenuPlace place)
{
  TlReferenceKind kind = reference->kind;
  gboolean is_code =
      kind == TL_REFERS_TO_FUNCTION || kind == TL_REFERS_TO_MODULE || kind == TL_REFERS_TO_LINE;
  gboolean has_stacks = tl_snapshot_has_samples (snapshot) || tl_snapshot_has_blocks (snapshot)
                        || snapshot->has_file_callstacks;
  gboolean has_graph =
      kind == TL_REFERS_TO_COUNTER || (kind == TL_REFERS_TO_TIMER && tl_snapshot_has_frames (snapshot));
  const struct
  {
    gboolean applies;
    const char *label;
    const char *action;
  } items[] = {
    { place != TL_MENU_ON_TIMELINE
          && (!is_code || tl_snapshot_has_samples (snapshot) || snapshot->has_file_callstacks),
      _ ("Show on the _Timeline"), "reference.show" },
    { kind != TL_REFERS_TO_COUNTER && (!is_code || has_stacks), _ ("_Filter the Panels to It"),
      "reference.filter" },
    { (kind == TL_REFERS_TO_TIMER && reference->subject.kind != TL_SUBJECT_NONE)
          || (kind == TL_REFERS_TO_FUNCTION && has_stacks),
      _ ("Show C_allers"), "reference.callers" },
    { kind == TL_REFERS_TO_METADATA && tl_snapshot_has_blocks (snapshot), _ ("Show Its _Allocations"),
      "reference.allocations" },
    { (kind == TL_REFERS_TO_METADATA || kind == TL_REFERS_TO_FILE) && tl_snapshot_has_file_ops (snapshot),
      _ ("Show Its File _Operations"), "reference.file-ops" },
    { has_graph, _ ("Add a _Graph"), "reference.graph" },
    { has_graph, _ ("O_verlay on the Last Graph"), "reference.overlay" },
    { has_graph && kind == TL_REFERS_TO_TIMER, _ ("Graph in the Overvie_w"), "reference.overview" },
    { kind == TL_REFERS_TO_MODULE, _ ("Show Its _Symbols"), "reference.follow" },
    { kind == TL_REFERS_TO_FUNCTION && reference->subject.kind != TL_SUBJECT_NONE
          && tl_snapshot_has_samples (snapshot),
      _ ("Show _Instructions"), "reference.instructions" },
    { reference->file != NULL, _ ("Show _Source"), "reference.source" },
    { reference->file != NULL, _ ("Open in the _Editor"), "reference.edit" },
    { TRUE, _ ("Copy _Name"), "reference.copy" },
  };
  g_autoptr (GVariant) target = g_variant_ref_sink (tl_reference_to_variant (reference));
  GMenu *section = g_menu_new ();

  for (gsize i = 0; i < G_N_ELEMENTS (items); i++)
    if (items[i].applies)
      {
        g_autoptr (GMenuItem) item = g_menu_item_new (items[i].label, NULL);

        g_menu_item_set_action_and_target_value (item, items[i].action, target);
        g_menu_append_item (section, item);
      }

  return G_MENU_MODEL (section);
}

void
tl_menu_add_reference (GMenu *menu, const TlReference *reference, const TlSnapshot *snapshot,
                       TlMenuPlace place)
{
  g_autoptr (GMenuModel) section =
      reference->kind != TL_REFERS_TO_NOTHING ? make_section (reference, snapshot, place) : NULL;

  if (section != NULL)
    g_menu_append_section (menu, NULL, section);
}

void
tl_menu_add_mentions (GMenu *menu, TlSubject subject, const TlSnapshot *snapshot, TlReferenceKind skipped)
{
  g_autoptr (TlDetails) details = tl_details_new (subject, snapshot, NULL);
  g_autoptr (GMenu) section = g_menu_new ();
  guint seen = 1u << TL_REFERS_TO_NOTHING | 1u << skipped;

  for (guint i = 0; i < details->lines->len; i++)
    {
      const TlReference *reference = &g_array_index (details->lines, TlDetailLine, i).reference;
      g_autoptr (GMenuModel) submenu = NULL;
      g_autofree char *label = NULL;
      g_autofree char *text = NULL;
      g_autofree char *name = NULL;

      if (seen >> reference->kind & 1)
        continue;

      seen |= 1u << reference->kind;
      name = reference->kind == TL_REFERS_TO_FUNCTION ? tl_name_shorten (reference->name)
                                                      : g_strdup (tl_text_get_basename (reference->name));
      text = g_strdup_printf (_ ("%s: %s"), tl_reference_kind_get_title (reference->kind), name);
      label = tl_menu_label_from_text (text);
      submenu = make_section (reference, snapshot, TL_MENU_ELSEWHERE);
      g_menu_append_submenu (section, label, submenu);
    }

  g_menu_append_section (menu, NULL, G_MENU_MODEL (section));
}

static GMenuModel *
make_link_menu (gpointer link)
{
  g_auto (TlReference) reference = tl_reference_from_variant (gtk_actionable_get_action_target_value (link));

  return reference.kind != TL_REFERS_TO_NOTHING
             ? make_section (&reference, g_object_get_data (link, "snapshot"), TL_MENU_ELSEWHERE)
             : NULL;
}

GtkWidget *
tl_link_new (GtkWidget *child, const char *name, const TlReference *reference, TlSnapshot *snapshot)
{
  GtkWidget *link =
      g_object_new (GTK_TYPE_BUTTON, "child", child, "has-frame", FALSE, "action-target",
                    tl_reference_to_variant (reference), "action-name", "reference.follow", NULL);

  g_object_set_data_full (G_OBJECT (link), "snapshot", tl_snapshot_ref (snapshot),
                          (GDestroyNotify) tl_snapshot_unref);
  gtk_widget_add_css_class (link, "reference");
  gtk_widget_set_cursor_from_name (link, "pointer");
  tl_widget_set_accessible_name (link, name);
  tl_widget_add_context_menu (link, make_link_menu);
  return link;
}
