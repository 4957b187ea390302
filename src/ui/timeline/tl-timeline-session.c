/* The timeline's part of a saved session. */

#include "document/tl-session.h"
#include "ui/timeline/tl-timeline-private.h"

#define VIEW "Timeline"

/* A row's key lasts only as long as the trace is open. So a row is stored by its name, and by how many rows
 * of that name come before it. Returns such a text for each of @rows. */
static GPtrArray *
list_identities (const TlScene *scene, GArray *rows)
{
  g_autoptr (GHashTable) counts = g_hash_table_new (g_str_hash, g_str_equal);
  GPtrArray *identities = g_ptr_array_new_with_free_func (g_free);

  tl_scene_rows_list (rows, scene->snapshot, scene->derived_tracks, scene->graphs, scene->files_by_path);
  for (guint i = 0; i < rows->len; i++)
    {
      const TlSceneRow *row = &g_array_index (rows, TlSceneRow, i);
      const char *name = row->path != NULL ? row->path : row->name != NULL ? row->name : "";
      guint count = GPOINTER_TO_UINT (g_hash_table_lookup (counts, name)) + 1;

      g_hash_table_insert (counts, (gpointer) name, GUINT_TO_POINTER (count));
      g_ptr_array_add (identities, g_strdup_printf ("%s#%u", name, count));
    }

  return identities;
}

static void
write_choice (GKeyFile *keys, const char *group, const char *key, TlChoice choice)
{
  if (choice != TL_CHOICE_DEFAULT)
    g_key_file_set_boolean (keys, group, key, choice == TL_CHOICE_YES);
}

static TlChoice
read_choice (GKeyFile *keys, const char *group, const char *key)
{
  if (!g_key_file_has_key (keys, group, key, NULL))
    return TL_CHOICE_DEFAULT;

  return g_key_file_get_boolean (keys, group, key, NULL) ? TL_CHOICE_YES : TL_CHOICE_NO;
}

void
tl_timeline_save (TlTimeline *self, GKeyFile *keys)
{
  const TlScene *scene = &self->scene;
  g_autoptr (GArray) rows = g_array_new (FALSE, FALSE, sizeof (TlSceneRow));
  g_autoptr (GPtrArray) identities = list_identities (scene, rows);

  if (!self->follows_trace || !self->shows_play)
    tl_session_write_range (keys, VIEW, scene->view);
  g_key_file_set_integer (keys, VIEW, "scroll", scene->scroll);
  g_key_file_set_boolean (keys, VIEW, "files-by-path", scene->files_by_path);

  for (guint i = 0, n_written = 0; i < rows->len; i++)
    {
      TlRowKey key = g_array_index (rows, TlSceneRow, i).key;
      TlRowChoices choices = tl_scene_get_choices (scene, key);
      g_autofree char *group = NULL;

      if (!g_hash_table_contains (scene->choices, &key))
        continue;

      group = tl_session_dup_group ("Track", n_written++);
      g_key_file_set_string (keys, group, "name", identities->pdata[i]);
      write_choice (keys, group, "collapsed", choices.collapsed);
      write_choice (keys, group, "pinned", choices.pinned);
      g_key_file_set_boolean (keys, group, "hidden", choices.is_hidden);
      g_key_file_set_boolean (keys, group, "all-levels", choices.shows_all_lanes);
      g_key_file_set_uint64 (keys, group, "order", choices.order);
      g_key_file_set_uint64 (keys, group, "height", choices.graph_height);
    }
}

static void
restore_tracks (TlScene *scene, GKeyFile *keys)
{
  g_autoptr (GArray) rows = g_array_new (FALSE, FALSE, sizeof (TlSceneRow));
  g_autoptr (GPtrArray) identities = list_identities (scene, rows);
  g_autoptr (GHashTable) rows_by_identity = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; i < rows->len; i++)
    g_hash_table_insert (rows_by_identity, identities->pdata[i], &g_array_index (rows, TlSceneRow, i));

  for (guint i = 0;; i++)
    {
      g_autofree char *group = tl_session_dup_group ("Track", i);
      g_autofree char *identity = g_key_file_get_string (keys, group, "name", NULL);
      const TlSceneRow *row;

      if (identity == NULL)
        return;
      if ((row = g_hash_table_lookup (rows_by_identity, identity)) != NULL)
        *tl_scene_edit_choices (scene, row->key) = (TlRowChoices){
          .collapsed = read_choice (keys, group, "collapsed"),
          .pinned = row->kind != TL_ROW_GROUP ? read_choice (keys, group, "pinned") : TL_CHOICE_DEFAULT,
          .is_hidden = g_key_file_get_boolean (keys, group, "hidden", NULL),
          .shows_all_lanes = g_key_file_get_boolean (keys, group, "all-levels", NULL),
          .order = (guint) MIN (g_key_file_get_uint64 (keys, group, "order", NULL), G_MAXINT),
          .graph_height = (guint) MIN (g_key_file_get_uint64 (keys, group, "height", NULL), TL_TALLEST_GRAPH),
        };
    }
}

/* A view that the user has moved meanwhile stays where it is. */
void
tl_timeline_restore (TlTimeline *self, GKeyFile *keys)
{
  gboolean is_untouched = self->follows_trace;
  TlRange view;

  if (!g_key_file_has_group (keys, VIEW))
    return;

  self->scene.files_by_path |= g_key_file_get_boolean (keys, VIEW, "files-by-path", NULL);
  restore_tracks (&self->scene, keys);
  if (is_untouched && tl_session_read_range (keys, VIEW, self->scene.snapshot, &view))
    tl_timeline_show (self, view, FALSE);
  tl_timeline_refit (self, FALSE);
  if (is_untouched)
    gtk_adjustment_set_value (self->scroll, g_key_file_get_integer (keys, VIEW, "scroll", NULL));
}
