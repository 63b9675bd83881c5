crypto_dep = dependency('libcrypto', include_type: 'system', required: persist_option)
sqlite_dep = dependency('sqlite3', include_type: 'system', required: persist_option)
if not crypto_dep.found() or not sqlite_dep.found()
  subdir_done()
endif

redis_option = get_option('redis')
hiredis_dep = dependency('hiredis', version: '>=0.14', include_type: 'system', required: redis_option)

redis_deps = []
redis_args = []
if hiredis_dep.found()
  redis_deps += hiredis_dep
  redis_args += '-DPLEACH_HAS_REDIS'
  # hiredis has TLS from 1.0, in a library of its own that not every build of it includes.
  hiredis_ssl_dep = dependency('hiredis_ssl', version: hiredis_dep.version(), include_type: 'system', required: false)
  if hiredis_ssl_dep.found()
    redis_deps += [hiredis_ssl_dep, dependency('libssl', include_type: 'system')]
    redis_args += '-DPLEACH_HAS_REDIS_TLS'
  endif
endif

pleach_persist = library(
  'pleach-persist',
  'cache/cache.cpp',
  'cache/entry.cpp',
  'cache/layers.cpp',
  'cache/memory_store.cpp',
  'cache/open_store.cpp',
  'cache/redis_url.cpp',
  'cache/sqlite.cpp',
  'cache/sqlite_file.cpp',
  'cache/sqlite_store.cpp',
  hiredis_dep.found() ? ['cache/redis.cpp', 'cache/redis_store.cpp', 'cache/redis_tls.cpp'] : [],
  'digest.cpp',
  'encoder.cpp',
  'file.cpp',
  'first_digest.cpp',
  'key.cpp',
  'linkage.cpp',
  'results/abridger.cpp',
  'results/emitters.cpp',
  'results/fingerprints.cpp',
  'results/format.cpp',
  'results/inbox.cpp',
  'results/keeper.cpp',
  'results/names.cpp',
  'results/outbox.cpp',
  'results/piece_reader.cpp',
  'results/piece_writer.cpp',
  'results/replay.cpp',
  'results/shelf.cpp',
  'schemas.cpp',
  'second_digest.cpp',
  'sha256.cpp',
  'upgrade.cpp',
  # It holds the compiled core, for itself and the libraries over it, so their users link no more.
  objects: compiled_objects,
  cpp_args: [compiled_args, redis_args],
  cpp_pch: precompiled_header,
  include_directories: private_include,
  link_args: own_functions,
  dependencies: [pleach_dep, crypto_dep, redis_deps, sqlite_dep, dependency('threads')],
  soversion: soversion,
  build_by_default: not is_subproject,
  install: not is_subproject,
)

pleach_persist_dep = declare_dependency(link_with: pleach_persist, dependencies: pleach_dep)
meson.override_dependency('pleach-persist', pleach_persist_dep)
if not is_subproject
  pkg.generate(pleach_persist, requires: 'pleach', description: 'Saved graphs, stored results and a compile cache for Pleach')
endif
