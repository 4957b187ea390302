/* A program that the user wants recorded, and those that they have recorded before. */

#pragma once

#include <gio/gio.h>

G_BEGIN_DECLS

/* It borrows its text. */
typedef struct
{
  const char *command; /* as typed in a shell */
  const char *folder;
  gboolean records_files;
  gboolean records_memory;
  gboolean records_cpu;
} TlProgram;

/* Returns the recorder's arguments, after its own name, and sets @file to a new file for it to write. */
GStrv tl_program_prepare (const TlProgram *self, GFile **file, GError **error);

void tl_program_remember (const TlProgram *self);

/* Reads one child of the setting TL_KEY_RECORDED_PROGRAMS, which has the latest first. */
TlProgram tl_program_from_history (GVariant *history, gsize index);

G_END_DECLS
