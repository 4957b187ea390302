# Each layer is a static library that depends only on those below it. See docs/architecture.md.

source_root = include_directories('..', '.')

install_headers('tracelathe.h')

subdir('base')
subdir('model')
subdir('readers')
subdir('table')
subdir('query')
subdir('reports')
subdir('sql')
subdir('export')
subdir('compare')
subdir('inspect')
subdir('symbols')
subdir('document')
subdir('recorder')
subdir('cli')
if has_gui
  subdir('ui')
endif
