/* Describes each table of the model once. Setting up a trace, taking a snapshot, merging two recordings,
 * packing, listing rows and showing a row's details all work from the description.
 *
 * A table that grows with the events holds only numbers and ids, so its bytes mean the same in a file. A
 * catalog has one row for each named thing, such as a thread or a module, and may hold pointers to text. */

#pragma once

#include <stdatomic.h>

#include "base/text/tl-diagnostics.h"
#include "model/tl-table-list.h"
#include "model/tl-time.h"

G_BEGIN_DECLS

/* The id that refers to no row, in a table without `has_none_row`. */
#define TL_NO_ROW G_MAXUINT32

/* The id of text in the trace's pool. 0 is no text. */
typedef guint32 TlText;

/* The id of a set of arguments, which tl-arguments.h reads. 0 is the empty set. */
typedef guint32 TlArguments;

/* A time that is set after its row was added, such as the end of an operation. A snapshot that was taken
 * earlier goes on seeing TL_TIME_OPEN. */
typedef struct
{
  _Atomic TlTime time;
  guint32 n_snapshots; /* how many had been taken when the time was set */
} TlLateTime;

typedef enum
{
  TL_TYPE_NUMBER, /* these four are unsigned, and of any size */
  TL_TYPE_BYTES,
  TL_TYPE_ADDRESS,
  TL_TYPE_BOOLEAN,
  TL_TYPE_TIME, /* a TlTime, which is TL_TIME_OPEN if unknown */
  TL_TYPE_LATE_TIME,
  TL_TYPE_TEXT,
  TL_TYPE_ARGUMENTS,
  TL_TYPE_ROW, /* the id of a row of `target` */

  /* Pointers into the trace's own memory. */
  TL_TYPE_STRING,
  TL_TYPE_BLOB,   /* a TlCursor */
  TL_TYPE_RECORD, /* to a struct that `target` describes */
} TlFieldType;

typedef struct _TlTableInfo TlTableInfo;

typedef struct
{
  const char *name;
  guint16 offset;
  guint16 size;
  TlFieldType type;
  const TlTableInfo *target;
  gboolean is_internal; /* it is stored, but means nothing to users */
} TlFieldInfo;

#define TL_FIELD(Row, member, ...)                                                                           \
  {                                                                                                          \
#member, offsetof(Row, member), sizeof((Row *) NULL)->member, __VA_ARGS__                                \
  }

#define TL_INTERNAL_FIELD(Row, member, type) TL_FIELD (Row, member, type, .is_internal = TRUE)

#define TL_DECLARE_TABLE_ID(name) TL_TABLE_##name,

typedef enum
{
  TL_FOR_EACH_TABLE (TL_DECLARE_TABLE_ID) TL_N_TABLES
} TlTableId;

struct _TlTableInfo
{
  const char *name;
  TlTableId id;
  guint32 row_size;

  /* Ends with an empty field. The first time is when a row happened, the first text is its name, and the
   * first reference to a thread says whose row it is. A merge copies members that are not listed as they
   * are, and a packed file leaves them out. */
  const TlFieldInfo *fields;

  gboolean has_none_row; /* row 0 is empty, so that the id 0 means none */
  gboolean is_edited;    /* its rows change, so each snapshot copies them */

  /* Set if the rows must stay in time order, so that only one source can fill the table. The rows of later
   * sources are left out, with this warning. */
  const TlAnomaly *if_already_filled;
};

#define TL_TABLE(table, Row) .name = #table, .id = TL_TABLE_##table, .row_size = sizeof (Row)

#define TL_DECLARE_TABLE(name) extern const TlTableInfo tl_##name##_table;
TL_FOR_EACH_TABLE (TL_DECLARE_TABLE)

extern const TlTableInfo *const tl_tables[TL_N_TABLES];

/* Returns the first field of @type, or NULL. @target must be NULL unless the type has one. */
const TlFieldInfo *tl_table_info_find_field (const TlTableInfo *self, TlFieldType type,
                                             const TlTableInfo *target);

static inline gboolean
tl_table_info_is_none (const TlTableInfo *self, guint64 id)
{
  return id == (self->has_none_row ? 0 : TL_NO_ROW);
}

/* For a field that holds a number, a time or an id. */
guint64 tl_field_info_get (const TlFieldInfo *self, gconstpointer row);
void tl_field_info_set (const TlFieldInfo *self, gpointer row, guint64 value);

G_END_DECLS
