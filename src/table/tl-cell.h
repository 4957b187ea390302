/* The typed values that tables are made of. */

#pragma once

#include <glib.h>

typedef enum
{
  TL_UNIT_TEXT,
  TL_UNIT_BOOLEAN,
  TL_UNIT_PLAIN, /* an id, a line, or a counter's value */
  TL_UNIT_COUNT,
  TL_UNIT_BYTES,
  TL_UNIT_DURATION,
  TL_UNIT_TIME, /* from the origin */
  TL_UNIT_ADDRESS,
  TL_UNIT_PERCENT,
} TlUnit;

typedef enum
{
  TL_CELL_NULL,
  TL_CELL_SIGNED,
  TL_CELL_UNSIGNED,
  TL_CELL_REAL,
  TL_CELL_TEXT,    /* lives as long as the table */
  TL_CELL_SCRATCH, /* text that lives until the row is filled again */
} TlCellKind;

typedef struct
{
  TlCellKind kind;
  union
  {
    gint64 integer;
    guint64 natural;
    double real;
    const char *text;
  };
} TlCell;

#define TL_NULL_CELL ((TlCell){ TL_CELL_NULL })

static inline TlCell
tl_cell_int (gint64 value)
{
  return (TlCell){ TL_CELL_SIGNED, .integer = value };
}

static inline TlCell
tl_cell_uint (guint64 value)
{
  return (TlCell){ TL_CELL_UNSIGNED, .natural = value };
}

static inline TlCell
tl_cell_real (double value)
{
  return (TlCell){ TL_CELL_REAL, .real = value };
}

static inline TlCell
tl_cell_text (const char *text)
{
  return (TlCell){ text != NULL ? TL_CELL_TEXT : TL_CELL_NULL, .text = text };
}

static inline TlCell
tl_cell_if (gboolean known, TlCell cell)
{
  return known ? cell : TL_NULL_CELL;
}

static inline gboolean
tl_cell_is_text (TlCell cell)
{
  return cell.kind == TL_CELL_TEXT || cell.kind == TL_CELL_SCRATCH;
}

static inline gboolean
tl_unit_is_numeric (TlUnit unit)
{
  return unit != TL_UNIT_TEXT && unit != TL_UNIT_BOOLEAN;
}

double tl_cell_to_double (TlCell cell);

/* For people: on one line, with its unit. */
char *tl_cell_to_string (TlCell cell, TlUnit unit);

/* For programs: raw, and in no locale. */
void tl_cell_append_csv (TlCell cell, TlUnit unit, GString *out);
void tl_cell_append_json (TlCell cell, TlUnit unit, GString *out);

/* Adds @b to @a, or with a @sign of -1 subtracts it. */
TlCell tl_cell_add (TlCell a, TlCell b, int sign);
