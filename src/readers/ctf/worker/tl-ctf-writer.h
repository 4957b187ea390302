/* Writes libbabeltrace2's messages to standard output, as tl-ctf-wire.h has them. It lasts as long as the
 * process. */

#pragma once

#include <babeltrace2/babeltrace.h>
#include <glib.h>

#include "readers/ctf/tl-ctf-wire.h"

G_BEGIN_DECLS

typedef struct _TlCtfWriter TlCtfWriter;

TlCtfWriter *tl_ctf_writer_new (void);
void tl_ctf_writer_add (TlCtfWriter *self, const bt_message *message);
void tl_ctf_writer_count (TlCtfWriter *self, TlCtfMessage type, guint64 count);
/* @failure is NULL if all was read. */
void tl_ctf_writer_finish (TlCtfWriter *self, const char *failure);

G_END_DECLS
