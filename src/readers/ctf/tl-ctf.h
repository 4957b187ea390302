/* Common Trace Format folders, which are known by their file "metadata". */

#pragma once

#include "readers/tl-reader.h"

G_BEGIN_DECLS

extern const TlReader tl_ctf_reader;

G_END_DECLS
