/* Rows that nest by one named key after another, as `--by thread,tag` asks.
 *
 * A report describes each thing that it counts by its facets, which are ids. A key turns one facet into the
 * name of a group. Things whose names are equal share a group, even if their ids differ. */

#pragma once

#include "query/tl-report.h"

G_BEGIN_DECLS

typedef enum
{
  TL_FACET_TRACK,
  TL_FACET_THREAD,
  TL_FACET_PROCESS,
  TL_FACET_LABEL, /* or TL_NO_ROW */
  TL_FACET_ARGUMENTS,
  TL_FACET_METADATA,
  TL_FACET_CALLSTACK,
  TL_FACET_PATH,
  TL_FACET_FILE_OP_KIND,
  TL_FACET_ERROR,
  TL_FACET_TAG,
  TL_FACET_HEAP,
  TL_FACET_SIZE_CLASS,
  TL_FACET_CHUNK_TYPE,
  TL_FACET_BACKEND,
  TL_FACET_PACKAGE,
  TL_FACET_CLASS,
  TL_FACET_LOAD_STEP_KIND,
  TL_FACET_TASK_CONTEXT,
  TL_FACET_GPU_OP,
  TL_N_FACETS
} TlFacet;

typedef struct _TlGroupBy TlGroupBy;

typedef struct
{
  const char *name; /* one such as "arg:KEY" takes whatever follows its colon as a parameter */
  TlFacet facet;

  /* Returns an id among the table's strings, or 0 if the thing has no value. */
  guint32 (*find_name) (TlGroupBy *group_by, guint32 facet, const char *parameter);
  TlReferenceKind refers_to;
} TlGroupKey;

/* A report's groups start with this. */
typedef struct _TlGroup TlGroup;

struct _TlGroup
{
  const char *name;
  guint depth;
  guint32 number;  /* from 1 */
  TlGroup *parent; /* these three hold only until the group-by is cleared */
  TlGroup *first_child;
  TlGroup *next;
};

typedef struct
{
  const TlGroupKey *key;
  const char *text; /* as the user gave it */
  const char *parameter;
  TlIdMap names; /* by facet, to the name plus one */
  gboolean has_value;
} TlGroupLevel;

/* All zeros can be cleared. */
struct _TlGroupBy
{
  TlRun *run;
  gpointer context; /* for the keys */
  GStrv texts;
  TlGroupLevel levels[TL_MAX_GROUP_LEVELS];
  guint n_levels;
  TlVector groups;
  TlIdMap groups_by_key;
  TlGroup root;
};

/* Reads --by. @keys ends with NULL, and the first is the default. */
gboolean tl_group_by_read (TlGroupBy *self, const TlGroupKey *const *keys, const TlQuery *query,
                           GError **error);
gboolean tl_group_by_uses (const TlGroupBy *self, TlFacet facet);
void tl_group_by_start (TlGroupBy *self, TlRun *run, gsize group_size, gpointer context);
void tl_group_by_clear (TlGroupBy *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (TlGroupBy, tl_group_by_clear)

/* Returns the innermost group of a thing, which leads to the others by `parent`. Only the facets in use need
 * to be set. A new group is zeros past its TlGroup. */
gpointer tl_group_by_enter (TlGroupBy *self, const guint32 facets[TL_N_FACETS]);

/* For a tree of any depth: returns the group with this name inside @parent, which is NULL for the top. */
gpointer tl_group_by_enter_below (TlGroupBy *self, TlGroup *parent, guint32 name);

/* Adds a row for each group, above those inside it. @make_item may be NULL if the groups are the items. */
void tl_group_by_finish (TlGroupBy *self, void (*make_item) (gconstpointer group, gpointer item));

G_END_DECLS
