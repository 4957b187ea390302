/* Statements to start from. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

typedef struct
{
  const char *title;  /* marked with N_() */
  const char *report; /* whose data it needs */
  const char *sql;
} TlSqlExample;

/* Ends with an empty one. */
extern const TlSqlExample tl_sql_examples[];

G_END_DECLS
