/* Lets the program get each signal once, as if there were no recorder between it and its sender. */

#pragma once

#include <glib.h>
#include <sys/types.h>

G_BEGIN_DECLS

typedef struct _TlSignals TlSignals;

/* From here on, no signal that can be caught ends the recorder. */
TlSignals *tl_signals_new (void);
void tl_signals_free (TlSignals *self);

/* The recorder has one child for its own use, which this ends. */
void tl_signals_end_witness (TlSignals *self);

/* For the child, before exec: puts back what the recorder was started with. */
void tl_signals_restore (const TlSignals *self);

/* Waits for a signal or for @timeout_ns. One that was sent to the recorder alone goes on to @program. */
void tl_signals_wait (TlSignals *self, pid_t program, gint64 timeout_ns);

/* Ends the recorder in the way that the program ended. */
G_GNUC_NORETURN void tl_exit_like (int status);

G_END_DECLS
