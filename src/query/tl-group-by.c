#include "query/tl-group-by.h"

#include <glib/gi18n.h>

#include "base/text/tl-error.h"

#define MAX_KEYS 32

static gboolean
find_key (TlGroupLevel *level, const TlGroupKey *const *keys, GError **error)
{
  const char *names[MAX_KEYS + 1] = { NULL };
  guint choice;

  for (guint i = 0; keys[i] != NULL; i++)
    {
      const char *colon = strchr (keys[i]->name, ':');

      g_assert (i < MAX_KEYS);
      names[i] = keys[i]->name;
      if (colon != NULL && strncmp (level->text, names[i], colon + 1 - names[i]) == 0)
        {
          level->key = keys[i];
          level->parameter = level->text + (colon + 1 - names[i]);
          return TRUE;
        }
    }

  if (!tl_option_choose (TL_OPTION_BY, level->text, names, &choice, error))
    return FALSE;
  level->key = keys[choice];
  level->parameter = "";
  return TRUE;
}

gboolean
tl_group_by_read (TlGroupBy *self, const TlGroupKey *const *keys, const TlQuery *query, GError **error)
{
  const char *text = query != NULL ? tl_query_get (query, TL_OPTION_BY) : NULL;

  self->texts = g_strsplit (text != NULL ? text : keys[0]->name, ",", -1);
  if (self->texts[0] == NULL || g_strv_length (self->texts) > TL_MAX_GROUP_LEVELS)
    {
      g_set_error (error, TL_ERROR, TL_ERROR_USAGE, _ ("--by takes from 1 to %u keys, separated by commas."),
                   TL_MAX_GROUP_LEVELS);
      return FALSE;
    }

  for (; self->texts[self->n_levels] != NULL; self->n_levels++)
    {
      self->levels[self->n_levels].text = self->texts[self->n_levels];
      if (!find_key (&self->levels[self->n_levels], keys, error))
        return FALSE;
    }
  return TRUE;
}

gboolean
tl_group_by_uses (const TlGroupBy *self, TlFacet facet)
{
  for (guint i = 0; i < self->n_levels; i++)
    if (self->levels[i].key->facet == facet)
      return TRUE;
  return FALSE;
}

void
tl_group_by_start (TlGroupBy *self, TlRun *run, gsize group_size, gpointer context)
{
  g_assert (self->n_levels > 0 && group_size >= sizeof (TlGroup));

  self->run = run;
  self->context = context;
  self->groups.row_size = group_size;
}

void
tl_group_by_clear (TlGroupBy *self)
{
  for (guint i = 0; i < self->n_levels; i++)
    tl_id_map_clear (&self->levels[i].names);
  g_strfreev (self->texts);
  tl_vector_clear (&self->groups);
  tl_id_map_clear (&self->groups_by_key);
}

static guint32
find_name (TlGroupBy *self, TlGroupLevel *level, guint32 facet)
{
  guint32 known = tl_id_map_lookup (&level->names, facet), name;

  if (known != 0)
    return known - 1;

  name = level->key->find_name (self, facet, level->parameter);
  level->has_value |= name != 0;

  /* Nearly every slice has a set of arguments of its own, so remembering them would only cost memory. */
  if (level->key->facet != TL_FACET_ARGUMENTS && level->key->facet != TL_FACET_GPU_OP)
    tl_id_map_insert (&level->names, facet, name + 1);
  return name;
}

gpointer
tl_group_by_enter_below (TlGroupBy *self, TlGroup *parent, guint32 name)
{
  TlGroup *above = parent != NULL ? parent : &self->root;
  gboolean is_new;
  TlGroup *group = tl_vector_find_or_add (&self->groups, &self->groups_by_key,
                                          (guint64) above->number << 32 | name, &is_new);

  if (is_new)
    {
      *group = (TlGroup){ .name = tl_table_get_string (self->run->table, name),
                          .depth = parent != NULL ? parent->depth + 1 : 0,
                          .number = self->groups.len,
                          .parent = parent,
                          .next = above->first_child };
      above->first_child = group;
      self->run->table->is_nested |= parent != NULL;
    }

  return group;
}

gpointer
tl_group_by_enter (TlGroupBy *self, const guint32 facets[TL_N_FACETS])
{
  TlGroup *group = NULL;

  for (TlGroupLevel *level = self->levels; level < self->levels + self->n_levels; level++)
    group = tl_group_by_enter_below (self, group, find_name (self, level, facets[level->key->facet]));

  return group;
}

static const TlGroup *
get_successor (const TlGroup *group)
{
  if (group->first_child != NULL)
    return group->first_child;
  while (group->next == NULL && group->parent != NULL)
    group = group->parent;
  return group->next;
}

void
tl_group_by_finish (TlGroupBy *self, void (*make_item) (gconstpointer group, gpointer item))
{
  TlTable *table = self->run->table;

  g_assert (make_item != NULL || table->items.row_size == self->groups.row_size);

  for (const TlGroup *group = self->root.first_child; group != NULL; group = get_successor (group))
    if (make_item != NULL)
      make_item (group, tl_vector_append (&table->items));
    else
      memcpy (tl_vector_append (&table->items), group, self->groups.row_size);

  for (guint i = 0; i < self->n_levels; i++)
    table->group_references[i] = self->levels[i].key->refers_to;
  if (!table->is_nested)
    tl_table_omit_column (table, "depth");
}
