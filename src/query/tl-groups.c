#include "query/tl-groups.h"

#include <glib/gi18n.h>

#include "base/text/tl-error.h"

void
tl_groups_init (TlGroups *self, TlTable *table)
{
  *self = (TlGroups){ table, { .row_size = table->items.row_size } };
}

void
tl_groups_clear (TlGroups *self)
{
  tl_vector_clear (&self->items);
  tl_id_map_clear (&self->children);
}

gpointer
tl_groups_enter (TlGroups *self, gpointer parent, guint32 name)
{
  TlGroup *above = parent != NULL ? parent : &self->root;
  guint64 key = (guint64) above->number << 32 | name;
  guint32 number = tl_id_map_lookup (&self->children, key);
  TlGroup *group;

  if (number != 0)
    return tl_vector_at (&self->items, number - 1);
  group = tl_vector_append (&self->items);
  *group = (TlGroup){ tl_table_get_string (self->table, name),
                      parent != NULL ? above->depth + 1 : 0,
                      self->items.len,
                      parent,
                      NULL,
                      above->first_child };
  above->first_child = group;
  tl_id_map_insert (&self->children, key, group->number);
  return group;
}

const TlGroup *
tl_group_get_next (const TlGroup *group)
{
  if (group->first_child != NULL)
    return group->first_child;
  while (group->next == NULL && group->parent != NULL)
    group = group->parent;
  return group->next;
}

void
tl_groups_finish (TlGroups *self)
{
  for (const TlGroup *group = self->root.first_child; group != NULL; group = tl_group_get_next (group))
    {
      memcpy (tl_vector_append (&self->table->items), group, self->items.row_size);
      self->table->is_nested |= group->depth > 0;
    }
  if (!self->table->is_nested)
    tl_table_omit_column (self->table, "depth");
}

GStrv
tl_query_dup_levels (const TlQuery *query, const char *fallback, GError **error)
{
  const char *text = tl_query_get (query, TL_OPTION_BY);
  g_auto (GStrv) keys = g_strsplit (text != NULL ? text : fallback, ",", -1);

  if (keys[0] != NULL && g_strv_length (keys) <= TL_MAX_GROUP_LEVELS)
    return g_steal_pointer (&keys);
  g_set_error (error, TL_ERROR, TL_ERROR_USAGE, _ ("--by takes from 1 to %u keys, separated by commas."),
               TL_MAX_GROUP_LEVELS);
  return NULL;
}
