compare_deps = [sql]

compare_lib = static_library(
  'compare',
  'tl-budget-file.c',
  'tl-budget.c',
  'tl-comparison-views.c',
  'tl-comparison.c',
  'tl-noise.c',
  'tl-pairs.c',
  'tl-spikes.c',
  'tl-steps.c',
  'tl-verdicts.c',
  include_directories: source_root,
  dependencies: compare_deps,
)

compare = declare_dependency(link_with: compare_lib, include_directories: source_root, dependencies: compare_deps)
