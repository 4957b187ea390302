#include "cli/tl-invocation.h"
#include "sql/tl-sql.h"

static gboolean
run (TlInvocation *invocation, GError **error)
{
  tl_query_set (invocation->query, TL_OPTION_SQL, invocation->operands[0]);
  return tl_invocation_print_report (invocation, &tl_sql_report, invocation->operands[1], error);
}

const TlCommand tl_query_command = {
  "query",
  "SQL TRACE",
  "Print the result of a SELECT statement",
  2,
  2,
  run,
  .options = TL_TAKES_RANGE | TL_TAKES (THREAD) | TL_TAKES (SORT) | TL_TAKES (LIMIT),
  .uses = TL_USES_FORMAT | TL_USES_TRACE | TL_USES_ADDED_TRACES | TL_USES_SYMBOLS | TL_USES_CALLERS,
};
