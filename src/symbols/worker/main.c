/* tracelathe-symbol-worker: the process that reads debug files, so that a bad one cannot take the program
 * down with it. It serves the requests of tl-protocol.h until its input ends. */

#include <fcntl.h>
#include <gio/gunixinputstream.h>
#include <gio/gunixoutputstream.h>
#include <glib/gi18n.h>
#include <stdio.h>

#include "base/system/tl-subprocess.h"
#include "base/text/tl-locale.h"
#include "symbols/worker/tl-disassembler.h"
#include "symbols/worker/tl-locator.h"

static char *
describe_gaps (const TlSymbolSource *source)
{
  if (source->missing_file != NULL)
    {
      g_autofree char *name = g_utf8_make_valid (source->missing_file, -1);

      return g_strdup_printf (_ ("Part of its debug data is in “%s”, which was not found."), name);
    }
  return g_strdup (source->n_damaged > 0 ? _ ("Part of its debug data is damaged, so some lines are missing.")
                                         : "");
}

static guint64
convert_file_offset (const TlSymbolSource *source, guint64 offset)
{
  /* One of strace's two unwinders gives the addresses of a program that is not relocatable. */
  if (source->image_start > source->image_size && offset >= source->image_start)
    return offset;
  return tl_segments_convert (source->segments, offset, offset + source->image_start);
}

static TlSymbolSource *
get_used (const TlLocated *located)
{
  return located->debug != NULL ? located->debug : located->binary;
}

/* From an offset of the module to an address of its symbol file. */
static guint64
convert (const TlLocated *located, TlQueryFlags flags, guint64 offset)
{
  guint64 start = flags & (TL_QUERY_VIRTUAL | TL_QUERY_ABSOLUTE) ? 0 : get_used (located)->image_start;

  if (flags & TL_QUERY_FILE_OFFSETS)
    return convert_file_offset (located->binary != NULL ? located->binary : located->debug, offset);

  return offset + MIN (start, G_MAXUINT64 - offset);
}

static GVariant *
look_up (const TlLocated *located, TlQueryFlags flags, GVariant *request)
{
  TlSymbolSource *used = get_used (located);
  gsize n_addresses;
  const guint64 *given = g_variant_get_fixed_array (request, &n_addresses, sizeof (guint64));
  g_autofree guint64 *addresses = g_new (guint64, n_addresses);
  g_auto (TlLookUps) look_ups = { 0 };

  for (gsize i = 0; i < n_addresses; i++)
    {
      guint64 address = convert (located, flags, given[i]);

      /* Sources rely on the order, which a damaged file's segments could upset. */
      addresses[i] = MAX (address, i > 0 ? addresses[i - 1] : 0);
    }
  tl_look_ups_init (&look_ups, addresses, n_addresses);
  look_ups.keeps_linker_names = (flags & TL_QUERY_KEEP_MANGLED) != 0;

  if (located->debug != NULL)
    tl_symbol_source_look_up (located->debug, &look_ups);
  if (located->binary != NULL)
    tl_symbol_source_look_up (located->binary, &look_ups);
  return g_variant_new ("(@" TL_LOOK_UPS_TYPE "@sb)", tl_look_ups_serialize (&look_ups),
                        g_variant_new_take_string (describe_gaps (used)), used->n_damaged > 0);
}

/* libdwarf prints some complaints on standard output, where they would garble the replies. */
static GOutputStream *
take_standard_output (void)
{
  GOutputStream *stream = g_unix_output_stream_new (fcntl (STDOUT_FILENO, F_DUPFD_CLOEXEC, 0), TRUE);

  return freopen ("/dev/null", "w", stdout) != NULL ? stream : NULL;
}

int
main (int argc, char **argv)
{
  g_autoptr (GInputStream) requests = g_unix_input_stream_new (STDIN_FILENO, FALSE);
  g_autoptr (GOutputStream) replies = take_standard_output ();
  g_auto (TlLocated) located = { 0 };
  g_autoptr (TlSymbolRequest) query = NULL;

  tl_locale_init (LC_MESSAGES, argc > 1 ? argv[1] : "C");

  for (;;)
    {
      g_autoptr (GVariant) request = tl_message_receive (requests, NULL, NULL);
      GVariant *reply;

      if (request == NULL)
        return EXIT_SUCCESS;
      tl_subprocess_begin_step ();

      if (query != NULL && get_used (&located) != NULL
          && g_variant_is_of_type (request, G_VARIANT_TYPE_ARRAY))
        reply = look_up (&located, query->flags, request);
      else if (query != NULL && get_used (&located) != NULL
               && g_variant_is_of_type (request, G_VARIANT_TYPE_UINT64))
        reply = tl_disassemble (query, &located,
                                convert (&located, query->flags, g_variant_get_uint64 (request)));
      else
        {
          g_clear_pointer (&query, tl_symbol_request_free);
          query = tl_symbol_request_deserialize (request);
          tl_located_clear (&located);
          located = tl_locate (query);
          reply = tl_search_result_serialize (located.searched);
        }
      if (!tl_message_send (replies, reply, NULL, NULL))
        return EXIT_FAILURE;
    }
}
