onnx_option = onnx_option.require(pleach_tensor_dep.found(), error_message: 'onnx needs tensor')
protobuf_dep = dependency('protobuf', include_type: 'system', required: onnx_option)
# ONNX installs no .pc file, and its headers need to be told how it was built.
onnx_proto_library = cpp.find_library('onnx_proto', required: onnx_option)
onnx_library = cpp.find_library('onnx', required: onnx_option)
if not (protobuf_dep.found() and onnx_library.found() and onnx_proto_library.found())
  subdir_done()
endif
onnx_proto_dep = declare_dependency(
  compile_args: ['-DONNX_ML=1', '-DONNX_NAMESPACE=onnx'],
  dependencies: [onnx_proto_library, protobuf_dep],
)

pleach_onnx = library(
  'pleach-onnx',
  'bodies.cpp',
  'canonical.cpp',
  'check.cpp',
  'compare.cpp',
  'comparison_text.cpp',
  'data.cpp',
  'data_text.cpp',
  'defaults.cpp',
  'diff.cpp',
  'diff/causes.cpp',
  'diff/changes.cpp',
  'diff/contrast.cpp',
  'diff/layers.cpp',
  'diff/likeness.cpp',
  'diff/pairing.cpp',
  'diff/report.cpp',
  'diff/vertices.cpp',
  'diff/views.cpp',
  'diff/weights.cpp',
  'external.cpp',
  'foreign_shapes.cpp',
  'graph.cpp',
  'hash.cpp',
  'inference.cpp',
  'lowering.cpp',
  'model.cpp',
  'opset/layout.cpp',
  'opset/math.cpp',
  'opset/opset.cpp',
  'opset/standard_bodies.cpp',
  'optimize/fuse.cpp',
  'optimize/no_ops.cpp',
  'optimize/optimize.cpp',
  'optimize/simplify.cpp',
  'order.cpp',
  'proto.cpp',
  'reader.cpp',
  'run.cpp',
  'show.cpp',
  'show/listing.cpp',
  'show/overview.cpp',
  'show/picture.cpp',
  'show/types.cpp',
  'writer.cpp',
  cpp_args: compiled_args,
  cpp_pch: 'precompiled/onnx.hpp',
  include_directories: private_include,
  link_args: own_functions,
  dependencies: [pleach_tensor_dep, onnx_library, onnx_proto_dep],
  soversion: soversion,
  build_by_default: not is_subproject,
  install: not is_subproject,
  install_rpath: own_folder,
)

pleach_onnx_dep = declare_dependency(link_with: pleach_onnx, dependencies: pleach_tensor_dep)
meson.override_dependency('pleach-onnx', pleach_onnx_dep)
if not is_subproject
  pkg.generate(pleach_onnx, requires: pleach_tensor, description: 'The ONNX reader of Pleach')
endif
