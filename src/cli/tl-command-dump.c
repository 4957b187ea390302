#include "cli/tl-invocation.h"
#include "document/tl-loader.h"

static gboolean
run (TlInvocation *invocation, GError **error)
{
  g_autoptr (GFile) file = tl_operand_to_file (invocation->operands[0]);
  g_autoptr (TlSnapshot) snapshot = NULL;

  if (!tl_invocation_check_options (invocation, NULL, "dump", error))
    return FALSE;
  snapshot = tl_load (&(TlLoad){ file, .dump = invocation->output }, error);
  return snapshot != NULL && tl_invocation_check_damage (invocation, file, snapshot, error);
}

const TlCommand tl_dump_command = {
  "dump", "TRACE", "Print a .utrace's raw events in order, as JSON Lines", 1, 1, run, .uses = TL_USES_TRACE
};
