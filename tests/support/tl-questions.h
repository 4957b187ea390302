/* Asks reports of traces, in tests and benchmarks. */

#pragma once

#include "query/tl-report.h"

G_BEGIN_DECLS

/* Takes @bytes. */
TlSnapshot *tl_test_load (GBytes *bytes);

/* The question is a report's name and its options, such as "allocations rule=active at=5ns"; or SQL. */
TlTable *tl_test_ask (TlSnapshot *snapshot, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* The cells of @columns, which are separated by spaces, as CSV with a semicolon after each row. */
char *tl_test_dup_cells (const TlTable *table, const char *columns);

#define tl_assert_answer(snapshot, question, columns, expected)                                              \
  G_STMT_START                                                                                               \
  {                                                                                                          \
    g_autoptr (TlTable) table_ = tl_test_ask (snapshot, "%s", question);                                     \
    g_autofree char *cells_ = tl_test_dup_cells (table_, columns);                                           \
    g_assert_cmpstr (cells_, ==, expected);                                                                  \
  }                                                                                                          \
  G_STMT_END

G_END_DECLS
