# One libFuzzer program for each fuzz_*.c. In other builds they are only listed, so that clang-tidy reads them.
if(SPINPASS_FUZZ)
  target_compile_options(internals PRIVATE -fsanitize=fuzzer-no-link)
  add_compile_options(-fsanitize=fuzzer-no-link)
  add_link_options(-fsanitize=fuzzer)
endif()

file(GLOB fuzz_sources CONFIGURE_DEPENDS fuzz_*.c)
foreach(source ${fuzz_sources})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE internals)
endforeach()

target_sources(fuzz_set PRIVATE ${PROJECT_SOURCE_DIR}/src/sweep/axes.c)
target_sources(fuzz_checkpoint PRIVATE ${api_sources})
target_include_directories(fuzz_checkpoint PRIVATE ${PROJECT_BINARY_DIR}/generated)
