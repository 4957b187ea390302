#include "ui/widgets/tl-code-buffer.h"

#include <adwaita.h>

static void
follow_style (GtkSourceBuffer *self)
{
  gtk_source_buffer_set_style_scheme (
      self, gtk_source_style_scheme_manager_get_scheme (
                gtk_source_style_scheme_manager_get_default (),
                adw_style_manager_get_dark (adw_style_manager_get_default ()) ? "Adwaita-dark" : "Adwaita"));
}

GtkSourceBuffer *
tl_code_buffer_new (const char *file_name)
{
  GtkSourceBuffer *self;

  gtk_source_init ();
  self = gtk_source_buffer_new (NULL);
  gtk_source_buffer_set_language (self, gtk_source_language_manager_guess_language (
                                            gtk_source_language_manager_get_default (), file_name, NULL));
  g_signal_connect_object (adw_style_manager_get_default (), "notify::dark", G_CALLBACK (follow_style), self,
                           G_CONNECT_SWAPPED);
  follow_style (self);
  return self;
}
