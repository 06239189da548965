# cmake -S examples/mapreduce -B jobs -D CMAKE_PREFIX_PATH=WHERE_SKEP_IS_UNPACKED && cmake --build jobs
cmake_minimum_required(VERSION 3.16)
project(skep_jobs LANGUAGES CXX)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

find_package(Skep REQUIRED)

foreach(job word_count flatten_xml sort_lines)
  add_executable(${job} ${job}.cc)
  target_link_libraries(${job} PRIVATE Skep::mapreduce)
endforeach()
