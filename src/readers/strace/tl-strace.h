/* The logs that strace writes. */

#pragma once

#include "readers/tl-reader.h"

G_BEGIN_DECLS

extern const TlReader tl_strace_reader;

G_END_DECLS
