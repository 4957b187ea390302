export_deps = [sql, readers]

export_lib = static_library(
  'export',
  'tl-export-chrome.c',
  'tl-export-pprof.c',
  'tl-export.c',
  'tl-pack-choice.c',
  'tl-pack-output.c',
  'tl-pack-writer.c',
  include_directories: source_root,
  dependencies: export_deps,
)

export = declare_dependency(link_with: export_lib, include_directories: source_root, dependencies: export_deps)
