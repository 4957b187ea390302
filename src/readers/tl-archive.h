/* A zip or tar file, which is unpacked in the cache and then opened as a folder. */

#pragma once

#include "readers/tl-reader.h"

G_BEGIN_DECLS

/* It only recognises, and has no `read`. */
extern const TlReader tl_archive_reader;

/* Ends the name of each folder that is unpacked, so that no member lies at the path that it names. */
#define TL_UNPACKED_FOLDER_SUFFIX ".unpacked"

/* Writes the regular files of the archive that @reading is at below @folder, which it makes.
 * In @only_file it gives the path of the file, if there is just one. */
gboolean tl_archive_unpack (TlReading *reading, const char *folder, char **only_file, GError **error);

G_END_DECLS
