/* Chrome's Trace Event JSON, which PyTorch, rocprof, clang and CMake write too. */

#pragma once

#include "readers/tl-reader.h"

G_BEGIN_DECLS

extern const TlReader tl_chrome_reader;

G_END_DECLS
