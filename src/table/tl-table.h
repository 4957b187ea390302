/* The answer to a question. A table keeps one small item per row, often just an id, and makes the cells
 * from the snapshot when asked. Once built it is immutable, and any thread may read it. */

#pragma once

#include "model/tl-subject.h"
#include "table/tl-column.h"

#define TL_MAX_COLUMNS 32
#define TL_MAX_GROUP_LEVELS 8

typedef struct _TlTable TlTable;

/* What a name stands for, so that the window can offer the ways to it. */
typedef enum
{
  TL_REFERS_TO_NOTHING,
  TL_REFERS_TO_TIMER,
  TL_REFERS_TO_METADATA,
  TL_REFERS_TO_FILE,
  TL_REFERS_TO_FUNCTION,
  TL_REFERS_TO_THREAD,
  TL_REFERS_TO_MODULE,
  TL_REFERS_TO_LINE,
  TL_REFERS_TO_COUNTER,
} TlReferenceKind;

typedef enum
{
  TL_FOLD_NONE,
  TL_FOLD_OPEN,
  TL_FOLD_CLOSED
} TlFold;

#define TL_MAX_RECORD_SIZE 256

/* The cells of one row. All zeros is an empty one. */
struct _TlRow
{
  TlCell cells[TL_MAX_COLUMNS];
  const TlTable *table; /* these two are for a column's `get` */
  const TlSnapshot *snapshot;
  char *scratch[TL_MAX_COLUMNS];
  guint n_scratch;
  guint64 record[TL_MAX_RECORD_SIZE / sizeof (guint64)];
};

typedef struct
{
  const TlColumnSpec *columns; /* ends with an empty one */
  guint32 item_size;
  TlSubject (*get_subject) (const TlTable *table, gconstpointer item); /* may be NULL */

  /* Expands a small item into the record that the columns read. Set it with TL_LOAD(). */
  void (*load) (const TlTable *table, gconstpointer item, gpointer record);

  /* If set, an item starts with the id of a row of this table, and that row is the record. */
  const TlTableInfo *table;

  gboolean is_folded; /* as text it has no heading or padding, and its numbers are raw */
  TlRange (*get_span) (gconstpointer item); /* may be NULL */
} TlSchema;

#define TL_LOAD(function, Record)                                                                            \
  .load = sizeof (char[sizeof (Record) <= TL_MAX_RECORD_SIZE ? 1 : -1]) ? (function) : NULL

struct _TlTable
{
  const TlSchema *schema;
  guint n_columns;
  TlSnapshot *snapshot;
  TlVector items;
  TlArena arena;
  TlPool strings;           /* for text that the snapshot does not have */
  TlVector storage;         /* for what items point to */
  const char *caption;      /* a sentence on what the rows are of, or NULL */
  gboolean is_cut;          /* the report stopped early */
  const char *remark;       /* sentences on how far to trust them, or NULL */
  gboolean is_nested;       /* the rows are groups within groups, which sorting keeps so */
  const char *lacked_table; /* of a query: one that it read, and that the trace has no data for; or NULL */
  gboolean is_brief;        /* as text, long names are shortened */
  guint32 omitted; /* a bit for each column that says nothing this time, which people are not shown */

  /* What the name of a group refers to at each depth. */
  TlReferenceKind group_references[TL_MAX_GROUP_LEVELS];

  /* The two tables that the rows of a comparison come from. */
  TlTable *compared[2];

  /* An arranged table shows the items of another. */
  TlTable *source;
  guint32 *order;
  guint8 *folds; /* each row's TlFold, in an outline */
  guint32 n_shown;
  guint32 n_matching;
  /* These are set on request, from the matching rows. */
  TlCell *totals;   /* by column, of those with TL_COLUMN_SUMMED; or NULL */
  int bar_column;   /* the main metric, if there is a `bar_scale` */
  double bar_scale; /* its greatest value, or 0 */
};

TlTable *tl_table_new (const TlSchema *schema, TlSnapshot *snapshot);
TlTable *tl_table_ref (TlTable *self);
void tl_table_unref (TlTable *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (TlTable, tl_table_unref)

#define tl_table_add(self, Type) tl_vector_add (&(self)->items, Type)

/* Ids among the table's strings. 0 is NULL. */
guint32 tl_table_add_string (TlTable *self, const char *text);
const char *tl_table_get_string (const TlTable *self, guint32 id);

void tl_table_add_remark (TlTable *self, const char *format, ...) G_GNUC_PRINTF (2, 3);
/* Gives the table a copy of its columns, for a report whose columns depend on the trace. */
TlColumnSpec *tl_table_edit_columns (TlTable *self);
/* For a report whose weights may measure several things. */
void tl_table_replace_unit (TlTable *self, TlUnit unit, TlUnit replacement);
void tl_table_omit_column (TlTable *self, const char *name);

/* Omits each column that has no value in any row. */
void tl_table_omit_empty_columns (TlTable *self);

/* The table that holds the items: the one that @self is an arrangement of, or else @self. */
static inline const TlTable *
tl_table_get_source (const TlTable *self)
{
  return self->source != NULL ? self->source : self;
}

static inline gboolean
tl_table_omits_column (const TlTable *self, guint column)
{
  return (tl_table_get_source (self)->omitted >> column & 1) != 0;
}

static inline guint32
tl_table_get_n_rows (const TlTable *self)
{
  return self->source != NULL ? self->n_shown : self->items.len;
}

/* Returns a table of some of @self's rows. */
TlTable *tl_table_pick (TlTable *self, const guint32 *rows, guint32 n_rows);

/* Where a row is in the table's source. */
static inline guint32
tl_table_get_source_row (const TlTable *self, guint32 index)
{
  return self->order != NULL ? self->order[index] : index;
}

void tl_table_get_row (const TlTable *self, guint32 index, TlRow *row);

/* Reads only one cell. Its text lasts until @row is used again. */
TlCell tl_table_get_cell (const TlTable *self, guint32 index, guint column, TlRow *row);

/* The cell in the numeric column of that name, which must exist. */
TlCell tl_table_get_number (const TlTable *self, guint32 index, const char *column);

/* One cell for people, cut short if it is very long. */
char *tl_table_dup_text (const TlTable *self, guint32 index, guint column);

TlSubject tl_table_get_subject (const TlTable *self, guint32 index);
/* The time that a row is about. It is empty if that is the subject's own. */
TlRange tl_table_get_span (const TlTable *self, guint32 index);

/* Each returns a column's index, or -1. */
int tl_schema_find_column (const TlSchema *schema, const char *name);
int tl_schema_find_flag (const TlSchema *schema, TlColumnFlags flag);

static inline TlCell
tl_row_get (const TlRow *row, const TlTable *table, const char *column)
{
  int index = tl_schema_find_column (table->schema, column);

  g_assert (index >= 0);
  return row->cells[index];
}

void tl_row_clear (TlRow *row);

/* Makes a cell of @text, which the row frees. */
TlCell tl_row_take_text (TlRow *row, char *text);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (TlRow, tl_row_clear)
