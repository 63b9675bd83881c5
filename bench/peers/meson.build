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
