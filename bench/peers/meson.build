# ONNX Runtime is looked for in PEERS/onnxruntime, laid out as conda-forge has it.
onnxruntime_peer = []
onnxruntime_peer_dep = declare_dependency()
onnxruntime_root = meson.project_source_root() / get_option('peers') / 'onnxruntime'
onnxruntime_headers = onnxruntime_root / 'include/onnxruntime/core/session'
if get_option('peers') != '' and import('fs').is_dir(onnxruntime_headers)
  onnxruntime_peer = executable(
    'peer-onnxruntime',
    'onnxruntime.cpp',
    cpp_args: ['-isystem', onnxruntime_headers],
    link_args: ['-L' + onnxruntime_root / 'lib', '-lonnxruntime'],
    build_rpath: onnxruntime_root / 'lib',
  )
  onnxruntime_peer_dep = declare_dependency(
    compile_args: '-DONNXRUNTIME_PEER="@0@"'.format(onnxruntime_peer.full_path()),
  )
endif

# ExprTk and SymEngine are looked for in PEERS/formulas. ExprTk takes minutes to compile, so the
# benchmarks' own program does not depend on this one.
formulas_peer_dep = declare_dependency()
formulas_root = meson.project_source_root() / get_option('peers') / 'formulas'
muparser_dep = dependency('muparser', include_type: 'system', required: false)
if get_option('peers') != '' and import('fs').is_dir(formulas_root / 'include') and muparser_dep.found()
  formulas_peer = executable(
    'peer-formulas',
    'formulas.cpp',
    cpp_args: ['-isystem', formulas_root / 'include'],
    link_args: ['-L' + formulas_root / 'lib', '-lsymengine', '-lflint', '-lgmp'],
    build_rpath: formulas_root / 'lib',
    dependencies: muparser_dep,
  )
  formulas_peer_dep = declare_dependency(
    compile_args: '-DFORMULAS_PEER="@0@"'.format(formulas_peer.full_path()),
  )
endif

# conda-forge has egglog as a module of Python, which is looked for in PEERS/egglog.
egglog_python = meson.project_source_root() / get_option('peers') / 'egglog/bin/python'
egglog_peer_dep = declare_dependency(
  compile_args: import('fs').exists(egglog_python) ? ['-DEGGLOG_PYTHON="@0@"'.format(egglog_python)] : [],
)
