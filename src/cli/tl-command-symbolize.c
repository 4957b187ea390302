#include <gio/gunixinputstream.h>

#include "base/text/tl-error.h"
#include "cli/tl-invocation.h"
#include "document/tl-symbolize.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define SPACES " \t\r\n"

/* As for addr2line, an address is hex with or without "0x". */
static gboolean
parse_addresses (char *text, GArray *addresses, GError **error)
{
  char *rest = text + (g_str_has_prefix (text, BYTE_ORDER_MARK) ? strlen (BYTE_ORDER_MARK) : 0);

  for (const char *word; (word = strsep (&rest, SPACES)) != NULL;)
    {
      guint64 address;

      if (*word == '\0')
        continue;
      if (!g_ascii_string_to_unsigned (word + (g_ascii_strncasecmp (word, "0x", 2) == 0 ? 2 : 0), 16, 0,
                                       G_MAXUINT64, &address, NULL))
        {
          g_set_error (error, TL_ERROR, TL_ERROR_USAGE, "“%.40s” is not a hexadecimal address.", word);
          return FALSE;
        }
      g_array_append_val (addresses, address);
    }
  return TRUE;
}

static char *
read_standard_input (GError **error)
{
  g_autoptr (GInputStream) input = g_unix_input_stream_new (STDIN_FILENO, FALSE);
  g_autoptr (GOutputStream) memory = g_memory_output_stream_new_resizable ();
  gssize size = g_output_stream_splice (memory, input, G_OUTPUT_STREAM_SPLICE_CLOSE_TARGET, NULL, error);
  const char *bytes = size > 0 ? g_memory_output_stream_get_data (G_MEMORY_OUTPUT_STREAM (memory)) : "";

  if (size >= 0 && memchr (bytes, '\0', size) == NULL)
    return g_strndup (bytes, size);
  if (size >= 0)
    g_set_error_literal (error, TL_ERROR, TL_ERROR_USAGE, "Standard input is not ASCII or UTF-8 text.");
  return NULL;
}

static gboolean
run (TlInvocation *invocation, GError **error)
{
  const TlReport shape = { .schema = tl_symbolize_schema };
  g_autoptr (GArray) addresses = g_array_new (FALSE, FALSE, sizeof (guint64));
  g_autoptr (TlTable) rows = NULL;
  g_autoptr (TlTable) table = NULL;
  g_autofree char *text = NULL;
  const char *warning = NULL;
  TlArrangement arrangement;

  if (!tl_invocation_check_options (invocation, &shape, "symbolize", error)
      || !tl_report_check (&shape, invocation->query, &arrangement, error))
    return FALSE;
  text = invocation->operands[1] != NULL ? g_strjoinv (" ", invocation->operands + 1)
                                         : read_standard_input (error);
  if (text == NULL || !parse_addresses (text, addresses, error))
    return FALSE;

  rows = tl_symbolize (invocation->operands[0], addresses, invocation->paths, !invocation->keeps_mangled,
                       &warning, error);
  table = rows != NULL ? tl_table_arrange (rows, &arrangement, NULL, error) : NULL;
  if (warning != NULL)
    tl_complain ("warning: “%s”: %s", invocation->operands[0], warning);
  return table != NULL && tl_table_print (table, invocation->format, invocation->output, NULL, error);
}

const TlCommand tl_symbolize_command = { "symbolize",
                                         "FILE [ADDRESS...]",
                                         "Name the addresses in the arguments, or on standard input",
                                         1,
                                         G_MAXUINT,
                                         run,
                                         .uses = TL_USES_FORMAT | TL_USES_SYMBOLS | TL_USES_LINKER_NAMES };
