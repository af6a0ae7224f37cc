# Each parser, and the folder that holds it.
set(parsers ptx=ptx isa=isa machine_code=sass fat_binary=binary npy=cli spirv=spirv capture=capture)

warpsim_tests(fuzz USES cli)
foreach(pair ${parsers})
  string(REGEX MATCH "(.*)=(.*)" pair ${pair})
  target_sources(fuzz_test PRIVATE targets/${CMAKE_MATCH_1}.cpp)
  if(WARPSIM_FUZZ)
    add_executable(fuzz_${CMAKE_MATCH_1} libfuzzer/main.cpp targets/${CMAKE_MATCH_1}.cpp)
    target_link_libraries(fuzz_${CMAKE_MATCH_1} PRIVATE warpsim_${CMAKE_MATCH_2} -fsanitize=fuzzer)
  endif()
endforeach()
