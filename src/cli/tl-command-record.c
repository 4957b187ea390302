#include <glib-unix.h>
#include <signal.h>

#include "base/text/tl-error.h"
#include "cli/tl-invocation.h"
#include "document/tl-listener.h"

static gboolean
on_signal (gpointer cancellable)
{
  g_cancellable_cancel (cancellable);
  return G_SOURCE_CONTINUE;
}

static gboolean
run (TlInvocation *invocation, GError **error)
{
  g_autoptr (GFile) file = tl_operand_to_file (invocation->operands[0]);
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (TlRecorder) recorder = NULL;
  g_autoptr (GAsyncResult) result = NULL;

  if (!tl_invocation_check_options (invocation, NULL, "record", error))
    return FALSE;
  if (file == NULL)
    {
      g_set_error_literal (error, TL_ERROR, TL_ERROR_USAGE,
                           "Standard output has the address, so name a file to record to.");
      return FALSE;
    }

  /* A limit on the size of files is then an error like a full disk. */
  signal (SIGXFSZ, SIG_IGN);
  g_unix_signal_add (SIGINT, on_signal, cancellable);
  g_unix_signal_add (SIGTERM, on_signal, cancellable);
  if ((recorder = tl_listener_new (file, invocation->address, invocation->port, error)) == NULL)
    return FALSE;
  g_output_stream_printf (invocation->output, NULL, NULL, NULL, "%s\n",
                          tl_listener_get_address (TL_LISTENER (recorder)));
  tl_recorder_run_async (recorder, cancellable, tl_keep_result, &result);
  while (result == NULL)
    g_main_context_iteration (NULL, TRUE);
  return tl_recorder_run_finish (recorder, result, error);
}

static void
add_options (TlInvocation *invocation, GArray *entries)
{
  const GOptionEntry own[] = {
    { "address", 0, 0, G_OPTION_ARG_FILENAME, &invocation->address,
      "Listen on this address, rather than on " TL_DEFAULT_ADDRESS, "ADDRESS" },
    { "port", 0, 0, G_OPTION_ARG_INT, &invocation->port,
      "Listen on this port, rather than on " G_STRINGIFY (TL_DEFAULT_PORT) "; 0 takes a free one", "N" },
  };

  invocation->port = TL_DEFAULT_PORT;
  g_array_append_vals (entries, own, G_N_ELEMENTS (own));
}

const TlCommand tl_record_command = {
  "record", "FILE", "Save one live connection of an Unreal program", 1, 1, run, .add_options = add_options
};
