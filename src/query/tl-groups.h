/* Rows that nest by one name after another, as `--by thread,tag` asks. */

#pragma once

#include "query/tl-report.h"

G_BEGIN_DECLS

#define TL_MAX_GROUP_LEVELS 8

/* The table's items start with this. */
typedef struct _TlGroup TlGroup;

struct _TlGroup
{
  const char *name;
  guint depth;
  guint32 number;
  TlGroup *parent; /* these three hold only until the groups are finished */
  TlGroup *first_child;
  TlGroup *next;
};

typedef struct
{
  TlTable *table;
  TlVector items;
  TlIdMap children;
  TlGroup root;
} TlGroups;

void tl_groups_init (TlGroups *self, TlTable *table);
void tl_groups_clear (TlGroups *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (TlGroups, tl_groups_clear)

/* @parent is NULL at the top. @name is an id among the table's strings, or 0. A new item is zeros past its
 * TlGroup. */
gpointer tl_groups_enter (TlGroups *self, gpointer parent, guint32 name);
/* The group after @group when each comes above its children, or NULL. */
const TlGroup *tl_group_get_next (const TlGroup *group);
/* Moves the items into the table, each above its children. */
void tl_groups_finish (TlGroups *self);

/* The keys of --by, which are separated by commas, or @fallback alone. */
GStrv tl_query_dup_levels (const TlQuery *query, const char *fallback, GError **error);

G_END_DECLS
