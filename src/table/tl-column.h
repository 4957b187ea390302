/* A column of a report, and where its cells come from.
 *
 * Cells are read from a row's record. That is the row's item, unless the schema has a `load` function or a
 * `table` of the model. Each column has one of TL_MEMBER(), TL_ROW_FIELD() and `get`. */

#pragma once

#include "model/tl-snapshot.h"
#include "table/tl-cell.h"

G_BEGIN_DECLS

/* A gint64 member with this value is an empty cell. So is a guint64 of TL_UNKNOWN_ID, a time of TL_TIME_OPEN,
 * and a NULL string. */
#define TL_NO_VALUE G_MININT64

typedef struct _TlRow TlRow;

typedef enum
{
  TL_COLUMN_KEY = 1 << 0,  /* with the other keys, identifies a row across traces */
  TL_COLUMN_NAME = 1 << 1, /* what --match matches, and what breaks ties */
  TL_COLUMN_METRIC = 1 << 2,
  TL_COLUMN_MINOR = 1 << 3,     /* left out where room is short */
  TL_COLUMN_DEPTH = 1 << 4,     /* the rows are a tree, depth first */
  TL_COLUMN_PROSE = 1 << 5,     /* whole sentences, which need room */
  TL_COLUMN_STATISTIC = 1 << 6, /* a metric that does not add up, such as a median */
  TL_COLUMN_TAIL = 1 << 7,      /* a high percentile, which a few interruptions can change */
  TL_COLUMN_MAXIMUM = 1 << 8,   /* one interruption can change it by any amount */
  TL_COLUMN_NONZERO = 1 << 9,   /* a member of 0 is an empty cell */
  TL_COLUMN_SUMMED = 1 << 10,   /* no two rows count the same thing, so a total means something */
} TlColumnFlags;

/* What a cell says of its row. The window adds a colour to the cell's words. */
typedef enum
{
  TL_TONE_PLAIN,
  TL_TONE_GOOD,
  TL_TONE_WARNING,
  TL_TONE_BAD,
  TL_TONE_QUIET,
} TlTone;

typedef enum
{
  TL_MEMBER_NONE,
  TL_MEMBER_ROW_FIELD,
  TL_MEMBER_STRING,
  TL_MEMBER_INT,
  TL_MEMBER_UINT,
  TL_MEMBER_INT64,
  TL_MEMBER_UINT64,
  TL_MEMBER_DOUBLE,
  TL_MEMBER_CELL,
} TlMemberType;

typedef struct
{
  const char *name;
  const char *title; /* marked with N_() */
  TlUnit unit;
  TlColumnFlags flags;

  TlMemberType member_type;
  guint16 offset;
  const char *const *names; /* what each value of an enum is called, or NULL */
  TlCell (*get) (gconstpointer record, TlRow *row);
  TlTone (*get_tone) (TlCell cell); /* may be NULL */
} TlColumnSpec;

/* A member of the record. A time is shown from the trace's origin. */
#define TL_MEMBER(Record, member)                                                                            \
  .offset = offsetof (Record, member), \
  .member_type = _Generic(((Record *) NULL)->member, const char *: TL_MEMBER_STRING, int: TL_MEMBER_INT, \
      guint: TL_MEMBER_UINT, gint64: TL_MEMBER_INT64, guint64: TL_MEMBER_UINT64, double: TL_MEMBER_DOUBLE, \
      TlCell: TL_MEMBER_CELL)

/* A described field of the schema's `table`. A reference to another row is shown as that row's name. */
#define TL_ROW_FIELD(Row, member) .offset = offsetof (Row, member), .member_type = TL_MEMBER_ROW_FIELD

TlCell tl_column_read (const TlColumnSpec *self, gconstpointer record, TlRow *row);

/* The value of any described field of a row of the model, and its unit. Arguments are an empty cell. */
TlCell tl_cell_for_field (const TlSnapshot *snapshot, const TlFieldInfo *field, gconstpointer row);
TlUnit tl_unit_for_field (const TlFieldInfo *field);

/* The first text of a row, or NULL. */
const char *tl_snapshot_get_row_name (const TlSnapshot *snapshot, const TlTableInfo *table, guint32 id);

/* A `get_tone` for a count, a flag or a name of failures. */
TlTone tl_tone_for_failure (TlCell cell);

G_END_DECLS
