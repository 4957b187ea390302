/* heaptrack's recordings of allocations, once it has interpreted them. */

#pragma once

#include "readers/tl-reader.h"

G_BEGIN_DECLS

extern const TlReader tl_heaptrack_reader;

G_END_DECLS
