/* The files that `pack` and Save As write: the model itself, with the names that were found. */

#pragma once

#include "readers/tl-reader.h"

G_BEGIN_DECLS

extern const TlReader tl_pack_reader;

G_END_DECLS
