/* GLib aborts when an allocation fails. Bulk memory moves to files long before that, so what is left to do
 * here is to end with a sentence in place of a crash. */

#pragma once

/* From now on, running out of memory prints @message and exits with @status. @message must last. */
void tl_exit_when_out_of_memory (const char *message, int status);
