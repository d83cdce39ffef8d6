cmake_minimum_required(VERSION 3.16)
project(emulated C)

# try_run goes through the emulator while the project is configured.
try_run(status compiled ${CMAKE_BINARY_DIR} ${CMAKE_SOURCE_DIR}/vlen.c RUN_OUTPUT_VARIABLE vlen)
if(NOT vlen STREQUAL "VLEN=256")
  message(FATAL_ERROR "try_run printed '${vlen}' and returned ${status}")
endif()

enable_testing()
foreach(kind static dynamic)
  add_executable(${kind} vlen.c)
  add_test(NAME ${kind}-prints COMMAND ${kind})
  add_test(NAME ${kind}-fails COMMAND ${kind} --help)
  set_tests_properties(${kind}-prints PROPERTIES PASS_REGULAR_EXPRESSION "VLEN=256")
  set_tests_properties(${kind}-fails PROPERTIES WILL_FAIL TRUE)
endforeach()
target_link_options(static PRIVATE -static)
