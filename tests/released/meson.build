# What was written against a release, or stored by one, keeps working. Add each release's commit.
releases = ['f5907fd']

if pleach_tensor_dep.found() and git.found() and get_option('b_sanitize') == 'none' and not is_subproject
  foreach release : releases
    test(
      'the examples of release ' + release + ' build and run',
      find_program('examples.sh'),
      args: [meson.project_build_root(), release],
      depends: [pleach_persist, pleach_tensor],
      env: {'CXX': ' '.join(cpp.cmd_array())},
      suite: 'long',
      timeout: 1800,
    )
  endforeach
endif
