#include "document/tl-program.h"

#include <glib/gi18n.h>

#include "base/system/tl-host.h"
#include "base/text/tl-error.h"
#include "base/text/tl-text.h"
#include "document/tl-recorder.h"
#include "document/tl-settings.h"

#define MAX_REMEMBERED 8
#define LONGEST_STEM 64

/* A plain command runs without a shell, so that the trace starts with the program itself. */
static gboolean
needs_shell (const char *command, const char *first_word)
{
  return strpbrk (command, "|&;<>()$`*?~[{\n") != NULL || strchr (first_word, '=') != NULL;
}

GStrv
tl_program_prepare (const TlProgram *self, GFile **file, GError **error)
{
  g_autoptr (GStrvBuilder) arguments = g_strv_builder_new ();
  g_autoptr (GError) failure = NULL;
  g_autofree char *stem = NULL;
  g_auto (GStrv) words = NULL;

  if (!g_shell_parse_argv (self->command, NULL, &words, &failure))
    {
      g_set_error_literal (error, TL_ERROR, TL_ERROR_USAGE,
                           failure->code == G_SHELL_ERROR_EMPTY_STRING
                               ? _ ("Enter the command to record.")
                               : _ ("The command has a quotation mark or a backslash that is not closed."));
      return NULL;
    }
  if (!tl_host_test (self->folder, G_FILE_TEST_IS_DIR) && !tl_host_may_hide (self->folder))
    {
      g_set_error (error, TL_ERROR, TL_ERROR_USAGE, _ ("“%s” is not a folder."), self->folder);
      return NULL;
    }

  stem = g_strndup (tl_text_get_basename (words[0]), LONGEST_STEM);
  *file = tl_recorder_make_file (g_strcanon (stem, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "+-", '_'),
                                 ".tltrace");
  g_strv_builder_add_many (arguments, "-o", g_file_peek_path (*file), NULL);
  if (!self->records_files)
    g_strv_builder_add (arguments, "--no-files");
  if (self->records_memory)
    g_strv_builder_add (arguments, "--memory");
  if (self->records_cpu)
    g_strv_builder_add (arguments, "--cpu");
  g_strv_builder_add (arguments, "--");
  if (needs_shell (self->command, words[0]))
    g_strv_builder_add_many (arguments, "sh", "-c", self->command, NULL);
  else
    g_strv_builder_addv (arguments, (const char **) words);
  return g_strv_builder_end (arguments);
}

TlProgram
tl_program_from_history (GVariant *history, gsize index)
{
  TlProgram self;

  g_variant_get_child (history, index, "(&s&sbbb)", &self.command, &self.folder, &self.records_files,
                       &self.records_memory, &self.records_cpu);
  return self;
}

static void
append (GVariantBuilder *history, const TlProgram *program)
{
  g_variant_builder_add (history, "(ssbbb)", program->command, program->folder, program->records_files,
                         program->records_memory, program->records_cpu);
}

void
tl_program_remember (const TlProgram *self)
{
  g_autoptr (GVariant) before = g_settings_get_value (tl_settings_get (), TL_KEY_RECORDED_PROGRAMS);
  g_auto (GVariantBuilder) history = G_VARIANT_BUILDER_INIT ((const GVariantType *) "a(ssbbb)");
  guint n_kept = 1;

  append (&history, self);
  for (gsize i = 0; i < g_variant_n_children (before) && n_kept < MAX_REMEMBERED; i++)
    {
      TlProgram other = tl_program_from_history (before, i);

      if (g_str_equal (other.command, self->command) && g_str_equal (other.folder, self->folder))
        continue;
      append (&history, &other);
      n_kept++;
    }
  g_settings_set (tl_settings_get (), TL_KEY_RECORDED_PROGRAMS, "a(ssbbb)", &history);
}
