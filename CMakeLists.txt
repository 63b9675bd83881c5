# The core, for FetchContent and add_subdirectory. Meson builds and installs the rest, and
# meson.build holds the version.
cmake_minimum_required(VERSION 3.16...3.25)
project(pleach LANGUAGES CXX)

find_package(Boost 1.74 CONFIG REQUIRED)
find_package(range-v3 CONFIG REQUIRED)

add_library(pleach INTERFACE)
add_library(pleach::pleach ALIAS pleach)
target_include_directories(pleach INTERFACE include)
target_compile_features(pleach INTERFACE cxx_std_20)
target_link_libraries(pleach INTERFACE Boost::headers range-v3::range-v3)

# Built only if something links it, and fit to go into a shared library.
file(GLOB compiled_sources CONFIGURE_DEPENDS src/compiled/*.cpp)
add_library(pleach-compiled STATIC EXCLUDE_FROM_ALL ${compiled_sources})
add_library(pleach::compiled ALIAS pleach-compiled)
set_target_properties(pleach-compiled PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_compile_definitions(pleach-compiled PUBLIC PLEACH_COMPILED)
find_package(Threads REQUIRED)
target_link_libraries(pleach-compiled PUBLIC pleach PRIVATE Threads::Threads)
