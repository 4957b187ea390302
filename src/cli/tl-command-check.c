#include "base/text/tl-error.h"
#include "base/text/tl-output.h"
#include "base/text/tl-text.h"
#include "cli/tl-invocation.h"
#include "compare/tl-budget.h"

static GPtrArray *
read_budgets (const char *path, GError **error)
{
  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_autoptr (GFileInputStream) stream = g_file_read (file, NULL, error);
  g_autofree char *text = g_malloc (TL_MAX_BUDGET_FILE_SIZE + 1);
  g_autoptr (GError) failure = NULL;
  GPtrArray *budgets = NULL;
  gsize size;

  if (stream == NULL
      || !g_input_stream_read_all (G_INPUT_STREAM (stream), text, TL_MAX_BUDGET_FILE_SIZE + 1, &size, NULL,
                                   error))
    return NULL;
  if (size > TL_MAX_BUDGET_FILE_SIZE
      || (budgets = tl_budgets_parse (tl_cursor (text, size), &failure)) == NULL)
    g_set_error (error, TL_ERROR, TL_ERROR_USAGE, "In “%s”: %s", path,
                 failure != NULL ? failure->message
                                 : "It is larger than 1 MiB, so it is no file of budgets.");
  return budgets;
}

static guint
count_failures (const TlTable *outcomes)
{
  guint count = 0;

  for (guint32 i = 0; i < outcomes->items.len; i++)
    count += tl_vector_row (&outcomes->items, TlOutcome, i)->status != TL_BUDGET_PASSED;
  return count;
}

static void
append_text (GString *out, const TlTable *outcomes)
{
  static const char *const statuses[] = { "passed  ", "FAILED  ", "ABSENT  " };

  for (guint32 i = 0; i < outcomes->items.len; i++)
    {
      const TlOutcome *outcome = tl_vector_at (&outcomes->items, i);

      tl_text_append_printable (g_string_append (out, statuses[outcome->status]), outcome->budget);
      tl_text_append_printable (g_string_append (out, ": "), outcome->message);
      g_string_append_c (out, '\n');
    }
}

/* XML has no way to write most control characters, so they are spelled out first. */
static void
append_attribute (GString *out, const char *name, const char *value)
{
  g_autofree char *valid = g_utf8_make_valid (value, -1);
  g_autofree char *printable = tl_text_dup_printable (valid);
  g_autofree char *markup = g_markup_escape_text (printable, -1);

  g_string_append_printf (out, " %s=\"%s\"", name, markup);
}

static void
append_junit (GString *out, const TlTable *outcomes, const char *trace)
{
  g_string_append (out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n  <testsuite");
  append_attribute (out, "name", trace);
  g_string_append_printf (out, " tests=\"%u\" failures=\"%u\" errors=\"0\">\n", outcomes->items.len,
                          count_failures (outcomes));
  for (guint32 i = 0; i < outcomes->items.len; i++)
    {
      const TlOutcome *outcome = tl_vector_at (&outcomes->items, i);

      append_attribute (g_string_append (out, "    <testcase classname=\"budgets\""), "name",
                        outcome->budget);
      if (outcome->status != TL_BUDGET_PASSED)
        {
          append_attribute (g_string_append (out, "><failure"), "type",
                            outcome->status == TL_BUDGET_FAILED ? "exceeded" : "absent");
          append_attribute (out, "message", outcome->message);
        }
      g_string_append (out, outcome->status != TL_BUDGET_PASSED ? "/></testcase>\n" : "/>\n");
    }
  g_string_append (out, "  </testsuite>\n</testsuites>\n");
}

/* A failure counts even if nobody reads on. */
static gboolean
print (TlInvocation *invocation, const TlTable *outcomes, GError **error)
{
  g_autoptr (GString) text = g_string_new (NULL);

  if (invocation->writes_junit)
    append_junit (text, outcomes, invocation->operands[1]);
  else if (invocation->format == TL_FORMAT_TEXT)
    append_text (text, outcomes);
  invocation->has_failed = count_failures (outcomes) > 0;
  return text->len > 0 ? tl_output_drain (invocation->output, text, TRUE, NULL, error)
                       : tl_table_print (outcomes, invocation->format, invocation->output, NULL, error);
}

static gboolean
run (TlInvocation *invocation, GError **error)
{
  g_autoptr (GPtrArray) budgets = tl_invocation_check_options (invocation, NULL, "check", error)
                                      ? read_budgets (invocation->operands[0], error)
                                      : NULL;
  g_autoptr (TlTable) outcomes = tl_outcomes_new ();
  g_autoptr (TlDocument) document = NULL;
  g_autoptr (TlDocument) base = NULL;

  for (guint i = 0; budgets != NULL && i < budgets->len; i++)
    if (invocation->base == NULL && tl_budget_needs_base (budgets->pdata[i]))
      {
        g_set_error (error, TL_ERROR, TL_ERROR_USAGE,
                     "The budget [%s] is relative, so give a trace with --base.",
                     ((TlBudget *) budgets->pdata[i])->name);
        return FALSE;
      }
  if (budgets == NULL || (document = tl_invocation_load (invocation, invocation->operands[1], error)) == NULL
      || (invocation->base != NULL
          && (base = tl_invocation_load (invocation, invocation->base, error)) == NULL))
    return FALSE;

  for (guint i = 0; i < budgets->len; i++)
    {
      TlBudget *budget = budgets->pdata[i];

      tl_invocation_add_frame_filter (invocation, budget->report, budget->query);
      tl_await_symbols (document, budget->report, budget->query);
      if (tl_budget_needs_base (budget))
        tl_await_symbols (base, budget->report, budget->query);
      tl_budget_check (budget, tl_document_get_snapshot (document),
                       base != NULL ? tl_document_get_snapshot (base) : NULL, outcomes);
    }
  return print (invocation, outcomes, error);
}

static void
add_options (TlInvocation *invocation, GArray *entries)
{
  g_array_append_val (entries, ((GOptionEntry){ "base", 0, 0, G_OPTION_ARG_FILENAME, &invocation->base,
                                                "The trace that relative limits refer to", "TRACE" }));
  invocation->takes_junit = TRUE;
}

const TlCommand tl_check_command = { "check",
                                     "BUDGETS TRACE",
                                     "Hold a trace to a file of limits",
                                     2,
                                     2,
                                     run,
                                     .add_options = add_options,
                                     .uses = TL_USES_FORMAT | TL_USES_TRACE | TL_USES_ADDED_TRACES
                                             | TL_USES_SYMBOLS | TL_USES_CALLERS };
